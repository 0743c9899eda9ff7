"""Finds speech, tells speakers apart and recognises words."""

import os
from contextlib import suppress
from pathlib import Path

# CTranslate2 reads this on import. Without it, each layer's buffers come fresh from the system,
# which takes a fifth of the encoder's time.
os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "1024")


# It leaves AVX-512 unused, since that slowed early processors down. Those with BF16 gain by it.
with suppress(OSError):
    if "avx512_bf16" in Path("/proc/cpuinfo").read_text(encoding="ascii", errors="replace"):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
