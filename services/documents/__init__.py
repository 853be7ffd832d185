"""Documents and pictures that the owner sends."""
