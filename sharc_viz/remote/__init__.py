"""Outside services: CDS XMatch, VizieR and SkyServer, and the catalogs that are downloaded from them."""
