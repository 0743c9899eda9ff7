"""Experts, their fusion, the losses, the one training loop, and saving."""
