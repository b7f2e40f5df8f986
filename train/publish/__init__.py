"""Put a bundle, or the app, on Hugging Face."""
