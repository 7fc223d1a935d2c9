CFLAGS = -O2 -g
CPPFLAGS = -Ilib -MMD

# make then does not miss an object whose library is up to date.
.SECONDARY:

report: app/report.o libshapes.a
	$(CC) $(CFLAGS) $(LDFLAGS) app/report.o -L. -lshapes -o $@

libshapes.a: lib/shapes.o lib/digest.o
	$(AR) $(ARFLAGS) $@ $^
