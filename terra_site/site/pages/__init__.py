"""One module for each section of the site, declaring `SECTION`."""
