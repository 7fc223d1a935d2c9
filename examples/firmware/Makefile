# Firmware for a Cortex-M4, built by clang with Debian's picolibc. See docs/optimize.md.

PICOLIBC = /usr/lib/picolibc/arm-none-eabi
VARIANT = thumb/v7e-m/nofp
CFLAGS = --target=thumbv7em-none-eabi -mcpu=cortex-m4 -mfloat-abi=soft --sysroot=$(PICOLIBC) -Os -g
LDFLAGS = -nostdlib -T board.ld -Wl,-z,norelro -L$(PICOLIBC)/lib/$(VARIANT)
LDLIBS = -l:crt0-semihost.o -lc -lsemihost $(wildcard /usr/lib/gcc/arm-none-eabi/*/$(VARIANT)/libgcc.a)

logger.elf: main.o filter.o frame.o board.ld
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(LDLIBS) -o $@

.PHONY: test
test: logger.elf
	qemu-system-arm -M mps2-an386 -display none -chardev stdio,id=out \
	  -semihosting-config enable=on,chardev=out -kernel $< </dev/null | diff - expected.txt
