"""The web service and its dashboard.

The pages in `static/` are plain modules with no build step. `static/vendor/` holds uPlot 1.6.32 (MIT) and the Latin
part of the Inter typeface (OFL), with their licences. Swagger UI comes from the `fastapi-offline` package.
"""
