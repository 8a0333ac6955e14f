"""A local HTTP server that speaks the protocols of CDS XMatch, VizieR and SkyServer."""

import io
import math
import sqlite3
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from astropy.table import Table, hstack


def votable(*tables, status="OK"):
    """A reply with the given (name, table) pairs."""
    from astropy.io.votable import tree, writeto

    document = tree.VOTableFile()
    document.resources.append(resource := tree.Resource())
    resource.infos.append(tree.Info(name="QUERY_STATUS", value=status))
    for name, table in tables:
        resource.tables.append(element := tree.TableElement.from_table(document, table))
        element.name = name
    content = io.BytesIO()
    # Unlike `to_xml`, this avoids astropy's C writer, which overruns its buffer and crashes the process much later.
    writeto(document, content)
    return content.getvalue()


class StandIn(ThreadingHTTPServer):
    """Fill `xmatch`, `vizier` and `sql` with tables. Each of `faults` spoils one reply; None spares one."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.xmatch = {}  # id: (table, RA column, Dec column)
        self.recorded = {}  # id: the bytes to answer any job with
        self.vizier = {}
        self.database = sqlite3.connect(":memory:", check_same_thread=False)
        self.database.create_function("FLOOR", 1, math.floor)
        self.faults = []
        self.requests = []
        self.most_rows = None
        self.stopped = Event()

    def sql(self, name, frame):
        frame.to_sql(name, self.database, index=False)

    def environment(self, cache):
        url = f"http://127.0.0.1:{self.server_port}"
        services = {
            f"SHARC_VIZ_{name}_URL": f"{url}/{name.lower()}" for name in ("XMATCH", "VIZIER", "SKYSERVER", "CUTOUTS")
        }
        return services | {"SHARC_VIZ_CACHE": str(cache)}

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def answer_xmatch(self, form):
        from astropy import units as u
        from astropy.coordinates import SkyCoord, search_around_sky

        name = form["cat2"].removeprefix("vizier:")
        if name in self.recorded:
            return 200, self.recorded[name]
        if name not in self.xmatch:
            return 400, votable(status="ERROR")
        table, ra, dec = self.xmatch[name]
        upload = Table.read(form["cat1"], format="ascii.csv")
        ours = SkyCoord(upload[form["colRA1"]], upload[form["colDec1"]], unit="deg")
        theirs = SkyCoord(table[ra], table[dec], unit="deg")
        rows, others, separations, _ = search_around_sky(ours, theirs, float(form["distMaxArcsec"]) * u.arcsec)
        wanted = [
            column for column in table.colnames if column in form.get("cols2", ",".join(table.colnames)).split(",")
        ]
        reply = hstack([Table({"angDist": separations.arcsec}), upload[rows], table[wanted][others]])
        reply = reply[np.random.default_rng(0).permutation(len(reply))]  # the order of rows is not promised
        is_cut = self.most_rows is not None and len(reply) > self.most_rows
        return 200, votable(("xmatchResult", reply[: self.most_rows]), status="OVERFLOW" if is_cut else "OK")

    def answer_vizier(self, form):
        first, _, last = form.get("recno", "1..").partition("..")
        limit = int(last) if last else None if form["-out.max"] == "unlimited" else int(form["-out.max"])
        tables = [(name, table) for name, table in self.vizier.items() if name.startswith(form["-source"])]
        wanted = None if "-out.all" in form else form["-out"].split(",")
        return 200, votable(
            *((name, table[wanted or table.colnames][int(first) - 1 : limit]) for name, table in tables)
        )

    def answer_skyserver(self, form):
        sql = form["cmd"].replace("TOP 3 ", "") + (" LIMIT 3" if "TOP 3" in form["cmd"] else "")
        try:
            cursor = self.database.execute(sql)
        except sqlite3.Error as error:
            return 200, f"<html>{error}</html>".encode()
        rows = [[column[0] for column in cursor.description], *cursor.fetchall()[: self.most_rows]]
        return 200, "\n".join(["#Table1", *(",".join(map(str, row)) for row in rows), ""]).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "multipart" not in self.headers.get("Content-Type", ""):
            return self._reply(dict(line.partition("=")[::2] for line in body.decode().splitlines()))
        message = BytesParser().parsebytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body)
        return self._reply(
            {part.get_param("name", header="content-disposition"): part.get_payload() for part in message.get_payload()}
        )

    def _reply(self, form):
        self.server.requests.append(form)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "hang":
            self.server.stopped.wait(30)
            return
        status, body = (
            fault
            if isinstance(fault, tuple)
            else getattr(self.server, f"answer_{self.path.split('/')[1].split('?')[0]}")(form)
        )
        self.send_response(status)
        if fault != "cut unannounced":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) * 9 // 10] if fault in ("cut", "cut unannounced") else body)

    def log_message(self, *_):
        pass


def gaia_tables(ra, dec, teff, pm_ra=0.0):
    """Gaia's two tables, for stars at the given positions of 2016."""
    ids, zeros = 2**62 + np.arange(len(ra)), np.zeros(len(ra))
    common = {"Source": ids, "RAdeg": np.asarray(ra), "DEdeg": np.asarray(dec)}
    astrometry = {"Plx": zeros + 1, "pmRA": zeros + pm_ra, "pmDE": zeros, "Gmag": zeros + 15}
    errors = {f"e_{name}": zeros + 0.1 for name in ("Plx", "pmRA", "pmDE")}
    parameters = {"Teff": teff, "logg": zeros + 4.5, "GMAG": 60 - 14.7 * np.log10(teff), "Gmag": zeros + 15}
    return {
        "I/355/gaiadr3": (Table(common | astrometry | errors), "RAdeg", "DEdeg"),
        "I/355/paramp": (Table(common | parameters), "RAdeg", "DEdeg"),
    }
