"""The bundle: a folder of data that `train` writes and this package reads."""
