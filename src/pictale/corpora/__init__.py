"""Reads a study, however it is laid out, into recordings."""

from pictale.corpora.drafting import draft_manifest
from pictale.corpora.feature_table import read_feature_table
from pictale.corpora.findings import Findings, examine
from pictale.corpora.inputs import read_inputs
from pictale.corpora.pictures import picture_file
from pictale.corpora.problems import refuse
from pictale.corpora.reading import read_corpus, survey
from pictale.corpora.rows import grouped

__all__ = [
    "Findings",
    "draft_manifest",
    "examine",
    "grouped",
    "picture_file",
    "read_corpus",
    "read_feature_table",
    "read_inputs",
    "refuse",
    "survey",
]
