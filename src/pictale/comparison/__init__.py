"""Which measures differ between groups, and how they change. Nothing is trained here."""
