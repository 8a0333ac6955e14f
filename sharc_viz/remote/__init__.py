"""Outside services: CDS XMatch, VizieR and SkyServer."""
