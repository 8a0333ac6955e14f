"""Handing a table to TOPCAT, Aladin or any other program on this computer's SAMP hub."""

from pathlib import Path

from ..errors import SharcError

_LOAD = "table.load.votable"


def send_table(votable: Path, name: str) -> list[str]:
    """Tell every listening program to load a file, which must stay until it has. Return their names."""
    from pyvo.samp import SAMPHubError, SAMPIntegratedClient, SAMPProxyError, conf

    with conf.set_temp("use_internet", False):  # or it asks an outside host whether it is online
        client = SAMPIntegratedClient(name="SHARC-viz", callable=False)
        try:
            client.connect()
        except (SAMPHubError, SAMPProxyError, OSError) as error:
            raise SharcError(
                "No SAMP hub runs on the computer of the dashboard. Start TOPCAT or Aladin there first."
            ) from error
    try:
        receivers = [
            client.get_metadata(other).get("samp.name", other) for other in client.get_subscribed_clients(_LOAD)
        ]
        if not receivers:
            raise SharcError("No program on the SAMP hub takes tables. Start TOPCAT or Aladin first.")
        client.notify_all({"samp.mtype": _LOAD, "samp.params": {"url": votable.resolve().as_uri(), "name": name}})
        return receivers
    finally:
        client.disconnect()
