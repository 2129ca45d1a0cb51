# Writes SYMBOL.c, which holds the bytes of the file INPUT as a string.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${SYMBOL}.c "const char ${SYMBOL}[] = \"${bytes}\";\n")
