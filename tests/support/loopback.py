"""An HTTP server on 127.0.0.1 with a thread and loop of its own, so that any kind of test can drive it."""

import asyncio
import threading
import time
from concurrent.futures import Future

from aiohttp import web

MEGABYTE = 1024 * 1024


class LoopbackServer:
    """Subclasses implement `handle` and call `notify` after each change that a test may wait for."""

    def __init__(self):
        self.port = 0
        self._changed = threading.Condition()
        self._thread = None
        self._loop = None
        self._errors = []

    async def handle(self, request):
        raise NotImplementedError

    def describe(self):
        """What the server has seen, for the message of a wait that fails."""
        raise NotImplementedError

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        self._raise_own_error()

    def start(self):
        """Listen, on the same port as before if there was one."""
        listening = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(listening)), daemon=True)
        self._thread.start()
        listening.result()

    def stop(self):
        """Go offline: cut open connections and refuse new ones. Records are kept."""
        with self._changed:
            loop, self._loop = self._loop, None
        if loop:
            loop.call_soon_threadsafe(self._stopping.set)
            self._thread.join()

    def notify(self):
        with self._changed:
            self._changed.notify_all()

    def wait_until(self, predicate, timeout=30, what="the condition"):
        """Return the predicate's first true value. This blocks: async tests use `asyncio.to_thread`."""
        deadline = time.monotonic() + timeout
        with self._changed:
            while not (result := predicate()):
                self._raise_own_error()
                remaining = deadline - time.monotonic()
                if remaining <= 0:
                    raise AssertionError(f"Waited {timeout} s for {what}. {self.describe()}")
                # The cap serves predicates about things that cannot notify us, such as files.
                self._changed.wait(min(remaining, 0.1))
        return result

    def _raise_own_error(self):
        if self._errors:
            raise self._errors.pop(0)

    async def _serve(self, listening):
        app = web.Application(client_max_size=50 * MEGABYTE)
        app.router.add_route("*", "/{path:.*}", self._handle_and_keep_errors)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
        await runner.setup()
        # asyncio sets TCP_NODELAY on each connection.
        site = web.TCPSite(runner, "127.0.0.1", self.port, reuse_address=True)
        try:
            await site.start()
        except OSError as error:
            listening.set_exception(error)
            return
        self.port = runner.addresses[0][1]
        self._stopping = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        listening.set_result(None)
        await self._stopping.wait()
        await site.stop()
        for connection in runner.server.connections:
            if connection.transport:
                connection.transport.abort()
        await runner.cleanup()

    async def _handle_and_keep_errors(self, request):
        try:
            return await self.handle(request)
        except (ConnectionError, web.HTTPException):
            raise
        except Exception as error:
            # A fault in a test's hook must fail that test, not pass for an outage.
            self._errors.append(error)
            self.notify()
            raise
