base_sources = files(
  'aggregator.c',
  'backend.c',
  'core.c',
  'filter.c',
  'format.c',
  'negotiation.c',
  'pairing.c',
  'reference.c',
  'settings.c',
)
