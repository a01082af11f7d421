# Material for MkDocs builds your pages, so most of its settings work here.
site_name: My worlds
# The front page opens with this. What you write in docs/index.md follows it.
site_description: What agents said and did in small worlds, line by line.
# Once you know the address, set it: the sitemap and citations need it.
# site_url: https://example.github.io/my-worlds/
nav:
  - index.md
  - Essay: essay.md
markdown_extensions:
  - admonition
  - footnotes
