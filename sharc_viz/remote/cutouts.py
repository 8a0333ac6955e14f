"""Pictures of the sky, from CDS hips2fits."""

import requests

from ..progress import Progress, silent
from .services import PassingFailure, Services, checked

NAME = "CDS hips2fits"
FIELD_ARCSEC = 40
SURVEY = "CDS/P/DESI-Legacy-Surveys/DR10/color"
_JPEG = b"\xff\xd8"


def sky_cutout(ra_deg: float, dec_deg: float, services: Services | None = None, progress: Progress = silent) -> bytes:
    """A JPEG around a position."""
    services = services or Services()
    query = {
        "hips": SURVEY,
        "ra": ra_deg,
        "dec": dec_deg,
        "fov": FIELD_ARCSEC / 3600,
        "width": 300,
        "height": 300,
        "projection": "TAN",
        "format": "jpg",
    }

    def request(timeouts: tuple[float, float]) -> bytes:
        content = checked(
            requests.get(services.cutouts, {name: str(value) for name, value in query.items()}, timeout=timeouts), NAME
        ).content
        if not content.startswith(_JPEG):
            raise PassingFailure("it sent no picture")
        return bytes(content)

    return services.ask(NAME, request, progress, greeting=True)
