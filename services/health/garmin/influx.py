"""InfluxQL over HTTP, with failures put in the owner's terms. Blocking: use it from a thread."""

import json
from urllib.parse import unquote, urlsplit

from config import Settings
from services.core import Unavailable
from services.health.garmin.days import Row

TIMEOUT_SECONDS = 5.0


class Influx:
    def __init__(self, settings: Settings) -> None:
        url = urlsplit(settings.influxdb_url or "")
        self.address = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        self.database = settings.influxdb_database
        user = settings.influxdb_username or unquote(url.username or "")
        secret = settings.influxdb_password
        password = secret.get_secret_value() if secret else unquote(url.password or "")
        self._login = f"{user}:{password}" if user else ""

    def query(self, *statements: str) -> list[list[Row]]:
        """The rows of each statement, with `time` in Unix seconds.

        The server would run a DROP too, so a statement must never hold text from outside the code.
        """
        chunks = self._get(";".join(statements)).splitlines()
        try:
            results = [result for chunk in chunks for result in json.loads(chunk)["results"]]
            errors = [result["error"] for result in results if "error" in result]
        except (ValueError, KeyError, TypeError):
            raise self._not_influxdb() from None
        if any("database not found" in error for error in errors):
            raise Unavailable(f"InfluxDB has no database {self.database}. Check INFLUXDB_DATABASE.")
        if errors:
            raise Unavailable(f"InfluxDB refused a query: {errors[0][:200]}.")
        rows: list[list[Row]] = [[] for _ in statements]
        for result in results:
            for series in result.get("series", ()):
                rows[result["statement_id"]] += (
                    dict(zip(series["columns"], values, strict=True)) for values in series["values"]
                )
        return rows

    def _get(self, query: str) -> bytes:
        from influxdb_client.client.influxdb_client import InfluxDBClient
        from influxdb_client.rest import ApiException
        from urllib3 import exceptions

        try:
            with InfluxDBClient(
                self.address, token=self._login, auth_basic=bool(self._login), timeout=TIMEOUT_SECONDS * 1000
            ) as client:
                response = client.api_client.call_api(
                    "/query",
                    "GET",
                    # Only an answer in chunks is never cut at the server's max-row-limit.
                    query_params=[("db", self.database), ("epoch", "s"), ("chunked", "true"), ("q", query)],
                    # Documented options of call_api, in spite of their names.
                    _return_http_data_only=True,
                    _preload_content=False,
                )
                return bytes(response.data)
        except ApiException as error:
            raise self._refusal(error.status) from None
        except exceptions.ReadTimeoutError:
            raise Unavailable(
                f"InfluxDB at {self.address} did not answer within {TIMEOUT_SECONDS:g} s. Restart it."
            ) from None
        except (exceptions.HTTPError, OSError):
            raise Unavailable(
                f"InfluxDB at {self.address} cannot be reached. Check that it runs, and check INFLUXDB_URL."
            ) from None

    def _refusal(self, status: int) -> Unavailable:
        if status == 401:
            return Unavailable("InfluxDB refused the login. Check INFLUXDB_USERNAME and INFLUXDB_PASSWORD.")
        if status == 403:
            return Unavailable(f"INFLUXDB_USERNAME may not read {self.database}. Grant it READ in InfluxDB.")
        if status == 0:  # how the library reports a failed TLS handshake
            return Unavailable(f"No secure connection to {self.address}. Check its certificate, or use http.")
        if status >= 500:
            return Unavailable(f"InfluxDB at {self.address} failed with HTTP {status}. See its log.")
        return self._not_influxdb()

    def _not_influxdb(self) -> Unavailable:
        return Unavailable(
            f"{self.address} does not answer like InfluxDB 1.x. Check INFLUXDB_URL; the usual port is 8086."
        )
