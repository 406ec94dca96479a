runorder(1)

# NAME

runorder - decide which batch jobs run next, and say why the others wait

# SYNOPSIS

*runorder* _command_ [_option_]... [_argument_]...++
*runorder* [_command_] *--help*++
*runorder --version*

# DESCRIPTION

@PAGE@

# ALL COMMANDS AND OPTIONS

@COMMANDS@

# SEE ALSO

*runorder.conf*(5), and the rest of the manual in _share/doc/runorder_.
