# SPDX-License-Identifier: GPL-2.0-only
# From "SECTION:ADDRESS" lines and QEMU's log of the code that it translated, which it
# does on reaching it, to "SECTION OFFSET BYTES" for each block in or soon after a section.

# An address has too many bits for awk, so this is of the lower half.
function low(address,    i, value) {
	for (i = length(address) - 7; i <= length(address); i++)
		value = 16 * value + index("123456789abcdef", substr(address, i, 1))
	return value
}

BEGIN { FS = "[: ]" }
NR == FNR {
	name[++count] = $1
	upper[count] = length($2) > 10 ? substr($2, 3, 8) : "00000000"
	lower[count] = low($2)
	next
}
{
	high = substr($1, 1, 8)
	address = low($1)
	for (i = 1; i <= count; i++) {
		offset = address - lower[i]
		if (offset >= 0 && offset < 2 ^ 20 && high == upper[i])
			print name[i], offset, $2
	}
}
