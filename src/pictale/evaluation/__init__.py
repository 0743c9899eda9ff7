"""Splits, scores, their intervals and the audit of shortcuts."""
