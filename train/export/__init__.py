"""From fitted members to a bundle."""
