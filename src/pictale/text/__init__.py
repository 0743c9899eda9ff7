"""Written speech: its words, their script, its fillers and its numbers."""
