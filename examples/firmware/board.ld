/* A Cortex-M board with flash at 0 and RAM at 0x20000000, for picolibc's start-up code.
   qemu's mps2-an385 (Cortex-M3) and mps2-an386 (Cortex-M4) are such boards. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(_start)
SECTIONS {
  .text : {
    KEEP(*(.text.init.enter .data.init.enter))
    KEEP(*(.init .init.*))
    *(.text .text.*)
    *(.rodata .rodata.*)
    . = ALIGN(4);
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
    . = ALIGN(8);
  } > flash
  .data : {
    __data_start = .;
    *(.data .data.* .got .got.*)
    . = ALIGN(8);
    __tls_base = .;
  } > ram AT > flash
  /* errno is thread-local. Such variables take no room of their own, so .bss leaves some. */
  .tbss (NOLOAD) : { *(.tbss .tbss.*) } > ram
  .bss (NOLOAD) : {
    . += SIZEOF(.tbss);
    *(.bss .bss.* COMMON)
    . = ALIGN(8);
    __heap_start = .;
  } > ram
  __bss_start = __tls_base;
  __data_source = LOADADDR(.data);
  __data_size = __bss_start - __data_start;
  __bss_size = __heap_start - __bss_start;
  __arm32_tls_tcb_offset = 8;
  __stack = ORIGIN(ram) + LENGTH(ram);
  __heap_end = __stack - 256K;
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}
