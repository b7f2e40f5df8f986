"""The encoder member, and the two runtimes that its networks run on."""
