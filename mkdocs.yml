# `make docs` builds the manual and the API reference into build/site. docs/site_pages.py adds the navigation.
site_name: holdem_env
site_dir: build/site
strict: true
use_directory_urls: false  # The pages open from disk.
exclude_docs: |
  /*.py
  __pycache__/
hooks: [docs/site_pages.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # A page fetches nothing from other sites.
  features: [content.code.copy, navigation.sections, navigation.tabs, navigation.footer]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: teal }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal }
extra_css: [site.css]

markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: google
            docstring_options: { returns_multiple_items: false, returns_named_value: false }
            docstring_section_style: list
            extensions: [docs/site_docstrings.py, griffe_inherited_docstrings]
            filters: ["!^_"]
            inherited_members: true
            line_length: 76
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false
