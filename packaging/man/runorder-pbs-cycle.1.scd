runorder-pbs-cycle(1)

# NAME

runorder-pbs-cycle - rank the jobs of an OpenPBS server before each scheduling cycle

# DESCRIPTION

@PAGE@

# SEE ALSO

*runorder*(1), *runorder.conf*(5)
