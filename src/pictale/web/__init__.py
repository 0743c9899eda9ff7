"""The study page: a door to the pipeline for people who do not use a terminal."""
