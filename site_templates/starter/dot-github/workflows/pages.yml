# Publishes the site on every push. In the repository's settings:
# - under Pages, choose GitHub Actions as the source;
# - under Actions variables, set TERRA_SOURCE to what pip should install Terra from: a git address
#   (git+https://...) or the path of a wheel in this repository.
name: Publish the site
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  pages: write
  id-token: write
concurrency: pages
jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: pip install "${TERRA_SOURCE:?Set the repository variable TERRA_SOURCE}"
        env:
          TERRA_SOURCE: ${{ vars.TERRA_SOURCE }}
      - run: terra build
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deployment
        uses: actions/deploy-pages@v5
