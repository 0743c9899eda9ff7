"""The table expert's extractor: the user's own features, as they are."""

from collections.abc import Sequence

from pictale.extractors.protocol import Description, Extractor
from pictale.recipe import Recipe


class Table(Extractor):
    name, needs = "table", ("table",)

    def configure(self, recipe: Recipe, device: str, table_columns: Sequence[str]) -> None:
        self.columns = table_columns

    def extract(self, description: Description) -> Sequence[float]:
        return description.table_row

    def describe(self, models: Sequence[str]) -> str:
        return "the study's own feature table"
