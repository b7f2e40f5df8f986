"""The stages that make an encoder, from a pretrained base to a merged model."""
