"""Reads a study, however it is laid out, into recordings."""

from pictale.corpora.feature_table import read_feature_table
from pictale.corpora.inputs import read_inputs
from pictale.corpora.pictures import picture_file
from pictale.corpora.reading import read_corpus

__all__ = ["picture_file", "read_corpus", "read_feature_table", "read_inputs"]
