"""Finds speech, tells speakers apart and recognises words."""

import os

# CTranslate2 reads this on import. Without it, each layer's buffers come fresh from the system,
# which takes a fifth of the encoder's time.
os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "1024")
