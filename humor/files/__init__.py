"""Tables of tweets, as people have them: one reader, one writer, and scoring between them."""
