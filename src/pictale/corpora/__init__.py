"""From a study on disk, however it is laid out, to a checked cohort."""
