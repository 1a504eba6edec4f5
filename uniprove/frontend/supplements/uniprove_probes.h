// Shows the value of an expression in the IR, in every copy that is made of it. See `rewrite/source/probes.py`.
#pragma once

extern "C" __attribute__((device, nomerge)) int __uniprove_probe_32(int site, int value);
extern "C" __attribute__((device, nomerge)) int __uniprove_probe_64(int site, long long value);

// A value that is no integer counts as never uniform.
template <class T> __attribute__((device)) int __uniprove_show(int site, T) { return __uniprove_probe_32(~site, 0); }
#define UNIPROVE_SHOW(T, bits) \
  __attribute__((device, always_inline)) inline int __uniprove_show(int site, T value) { \
    return __uniprove_probe_##bits(site, value);                                          \
  }
UNIPROVE_SHOW(int, 32)
UNIPROVE_SHOW(unsigned, 32)
UNIPROVE_SHOW(long, 64)
UNIPROVE_SHOW(unsigned long, 64)
UNIPROVE_SHOW(long long, 64)
UNIPROVE_SHOW(unsigned long long, 64)
#undef UNIPROVE_SHOW

template <class T> __attribute__((host, device, always_inline)) constexpr T __uniprove_probe(int site, T value) {
  return __builtin_is_constant_evaluated() ? value : (__uniprove_show(site, value), value);
}
