// Shows the value of a spec's claim in the IR. See `spec/compiled.py`.
#pragma once

extern "C" __attribute__((device, nomerge)) long long __uniprove_claim_signed(long long value);
extern "C" __attribute__((device, nomerge)) long long __uniprove_claim_unsigned(long long value);

#define UNIPROVE_CLAIM(T, kind, bits) \
  __attribute__((device, always_inline)) inline void __uniprove_show(T value) { __uniprove_claim_##kind(bits); }
UNIPROVE_CLAIM(int, signed, value)
UNIPROVE_CLAIM(long, signed, value)
UNIPROVE_CLAIM(long long, signed, value)
UNIPROVE_CLAIM(unsigned, unsigned, value)
UNIPROVE_CLAIM(unsigned long, unsigned, value)
UNIPROVE_CLAIM(unsigned long long, unsigned, value)
UNIPROVE_CLAIM(const volatile void *, unsigned, (long long)value)
UNIPROVE_CLAIM(_Float16, unsigned, __builtin_bit_cast(unsigned short, value))
UNIPROVE_CLAIM(float, unsigned, __builtin_bit_cast(unsigned, value))
UNIPROVE_CLAIM(double, unsigned, __builtin_bit_cast(long long, value))
#undef UNIPROVE_CLAIM

template <class T> __attribute__((host, device, always_inline)) constexpr bool __uniprove_claim(T value) {
  return __builtin_is_constant_evaluated() ? false : (__uniprove_show(value), false);
}
