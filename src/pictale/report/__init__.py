"""Pages, tables and figures. Nothing is computed here."""
