# Material for MkDocs builds your pages, so most of its settings work here.
site_name: My worlds
site_description: What language models did with no user and no task.
# Once you know the address, set it: the sitemap and citations need it.
# site_url: https://example.github.io/my-worlds/
nav:
  - index.md
  - Essay: essay.md
markdown_extensions:
  - admonition
  - footnotes
