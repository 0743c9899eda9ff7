"""From a recording to the numbers that each expert is given. Nothing here sees a label."""
