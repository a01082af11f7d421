<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{# Crawlers need whole addresses: set `site_url` in mkdocs.yml. 50,000 is the format's limit. #}
{% for address in pages[:50000] %}
<url><loc>{{ site.site_url or "" }}{{ address | urlencode }}</loc></url>
{% endfor %}
</urlset>
