"""Which certificates the engine's HTTPS clients trust."""

import sys
from functools import cache


@cache
def use_system_certificates() -> None:
    """Make every TLS client of this process trust what the operating system trusts.

    Python's own list is empty in python.org's macOS build, and lacks an institution's own authority everywhere.
    Call this before an HTTP library is imported, since some make their TLS context on import.
    """
    import ssl

    import truststore

    class LinuxContext(truststore.SSLContext):
        """Reads the certificates once, for its first connection. truststore would take 30 ms for them at every one."""

        def __init__(self, protocol: int = ssl.PROTOCOL_TLS_CLIENT) -> None:
            super().__init__(protocol)
            self._ctx.set_default_verify_paths = cache(self._ctx.set_default_verify_paths)  # type: ignore[method-assign]

        def load_default_certs(self, purpose: ssl.Purpose = ssl.Purpose.SERVER_AUTH) -> None:
            pass

        def set_default_verify_paths(self) -> None:
            pass

    # `truststore.inject_into_ssl` does the same, but imports requests and urllib3 first, which takes 0.1 s.
    ssl.SSLContext = LinuxContext if sys.platform == "linux" else truststore.SSLContext  # type: ignore[misc, assignment]
