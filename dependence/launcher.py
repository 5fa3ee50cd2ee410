"""Start the dashboard. No other module of the package knows that Streamlit exists."""

from typing import Any

from dependence.examples import HOME

# What the command line hands to each new tab: `data`, its `sources`, and a `scheduler`.
given: dict[str, Any] = {}


def launch(port: int | None, open_browser: bool) -> None:
    from streamlit.web import cli

    # The settings beside app.py apply too. These flags outrank the environment.
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    flags += [f"--server.port={port}"] * (port is not None)
    flags += ["--server.headless=true"] * (not open_browser)
    cli.main(["run", str(HOME / "app.py"), *flags], prog_name="dependence app")
