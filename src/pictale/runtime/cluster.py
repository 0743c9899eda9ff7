"""Runs tasks on the workers of a Dask cluster, which share this machine's files."""

import io
import os
import pickle
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from threadpoolctl import threadpool_limits

from pictale.errors import InputError, PictaleError, RecordingError
from pictale.runtime.progress import Progress

if TYPE_CHECKING:
    from distributed import Client

Submit = Callable[[Callable[[Any], Any], Any], Future[Any]]
"""Starts a task on an item."""

_GO_ON = "The same command goes on from here."


@dataclass(frozen=True)
class Cluster:
    address: str

    @classmethod
    def at(cls, address: str) -> Self:
        """The cluster whose scheduler answers at `address`."""
        with _connected(address):
            return cls(address)

    def threads(self, progress: Progress) -> int:
        """How many tasks a worker runs at a time."""
        with self._working(progress) as client:
            return int(client.submit(_own_threads, pure=False).result())

    @contextmanager
    def pool(self, cache_folder: Path, progress: Progress) -> Iterator[Submit]:
        """Tasks that are not finished when it closes are dropped."""
        cache_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A node may have a folder of the same name, as under /tmp. Only this one holds the token.
        with (
            tempfile.NamedTemporaryFile(dir=cache_folder, prefix="cluster-") as token,
            self._working(progress) as client,
        ):
            pool = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
            yield lambda task, item: pool.submit(
                _run, _Parcel.of(partial(task, item), Path(token.name))
            )

    @contextmanager
    def _working(self, progress: Progress) -> Iterator["Client"]:
        with _connected(self.address) as client:
            from distributed import KilledWorker

            if not client.nthreads():  # type: ignore[no-untyped-call]
                progress.note(f"Waiting for a worker to join {self.address}.")
            try:
                yield client
            except KilledWorker:
                raise PictaleError(
                    "several workers died on the same recording, as they do when memory runs out: "
                    f"see their logs. {_GO_ON}"
                ) from None
            except CancelledError:
                raise PictaleError(f"the scheduler at {self.address} was lost. {_GO_ON}") from None


@contextmanager
def _connected(address: str) -> Iterator["Client"]:
    try:
        from distributed import Client, Security
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    # Dask refuses this too, but only in a client that then takes a minute to close.
    if Security().require_encryption and not address.startswith(("tls://", "wss://")):  # type: ignore[no-untyped-call]
        raise InputError(f"Dask's settings require encryption: give {address} as tls://HOST:PORT")
    try:
        # Certificates and the time to wait come from Dask's own configuration.
        client = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"the scheduler at {address} cannot be reached ({error}). Check the address, that "
            "`dask scheduler` runs there, and that Dask's TLS settings are the same here as there."
        ) from None
    try:
        yield client
    finally:
        client.close()  # type: ignore[no-untyped-call]


@dataclass(frozen=True)
class _Parcel:
    """A call, with what a worker must have in order to get the result that this machine would."""

    call: bytes
    sizes: Mapping[Path, int | None]
    """Each file and folder that the call names, as this machine sees it."""
    token: Path
    version: str

    @classmethod
    def of(cls, call: Callable[[], object], token: Path) -> Self:
        import cloudpickle  # Unlike pickle, it can send an extractor that a notebook defined.

        packed, sizes = io.BytesIO(), {}

        class Packer(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, value: object) -> Any:
                if not isinstance(value, Path):
                    return super().reducer_override(value)
                sizes[value.absolute()] = _size(value)
                return value.absolute().__reduce__()  # A worker starts in another folder.

        Packer(packed).dump(call)
        return cls(packed.getvalue(), sizes, token, _version())

    def unmet(self) -> str | None:
        """What the calling machine lacks."""
        if _version() != self.version:
            return f"it has pictale {_version()}, but needs {self.version}"
        folder = self.token.parent
        if not (os.access(self.token, os.R_OK) and os.access(folder, os.W_OK)):
            return f"it cannot use the cache {folder}. Give --cache a folder that all nodes share"
        for path, size in self.sizes.items():
            # What the sender cannot read either is a bad recording, as it is without a cluster.
            if size is not None and _size(path) != size:
                return (
                    f"it cannot read {path}, or has another file of that name. Every node needs "
                    "the study's files and the models at the same paths as this machine"
                )
        return None


def _run(parcel: _Parcel) -> object:
    _require(parcel)
    threadpool_limits(1, "blas")  # As on one machine: the count of threads changes the rounding.
    try:
        return pickle.loads(parcel.call)()
    except RecordingError:
        _require(parcel)  # A disk that went away meanwhile is no fault of the recording.
        raise
    except (InputError, ImportError) as error:
        raise _refusal(str(error)) from None


def _require(parcel: _Parcel) -> None:
    if cause := parcel.unmet():
        raise _refusal(cause)


def _refusal(cause: str) -> InputError:
    return InputError(f"a worker on {socket.gethostname()} cannot do its part: {cause}")


def _size(path: Path) -> int | None:
    """None if it cannot be read, and 0 for a folder."""
    if not os.access(path, os.R_OK):
        return None
    return 0 if path.is_dir() else path.stat().st_size


def _own_threads() -> int:
    from distributed import get_worker

    return get_worker().state.nthreads


@cache
def _version() -> str:
    return version("pictale")
