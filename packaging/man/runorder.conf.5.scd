runorder.conf(5)

# NAME

runorder.conf - the rules by which runorder orders batch jobs

# DESCRIPTION

@PAGE@

# SEE ALSO

*runorder*(1), and the examples in _share/runorder/examples_.
