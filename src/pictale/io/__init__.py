"""From bytes to records and back: files, tables, transcripts and output folders."""
