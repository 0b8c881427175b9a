#!/usr/bin/perl
# Writes an Honest Profiler log from a listing with one record a line: its type and its fields.
use strict;
use warnings;

my %layouts = (0 => '', 1 => 'l>Q>', 11 => 'l>Q>Q>Q>', 2 => 'l>Q>', 21 => 'l>l>Q>',
               3 => 'Q>(N/a*)3', 31 => 'Q>(N/a*)6', 4 => 'Q>N/a*');
binmode STDOUT;
while (<STDIN>) {
    my ($type, @fields) = split;
    print pack("C$layouts{$type}", $type, @fields);
}
