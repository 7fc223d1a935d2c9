#ifndef OPTGYM_SERVICE_LLVM_IR_PRIVATE_MEMBER_H_
#define OPTGYM_SERVICE_LLVM_IR_PRIVATE_MEMBER_H_

#include <type_traits>

// Defines `Name(object)`, which refers to a private field of one of LLVM's classes. An explicit
// instantiation may name a private member.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPTGYM_PRIVATE_MEMBER(Name, Class, member)              \
  inline auto& Name(Class& object);                             \
  template <auto Member>                                        \
  struct Name##Access {                                         \
    friend auto& Name(Class& object) { return object.*Member; } \
  };                                                            \
  template struct Name##Access<&std::remove_const_t<Class>::member>
// NOLINTEND(bugprone-macro-parentheses)

#endif  // OPTGYM_SERVICE_LLVM_IR_PRIVATE_MEMBER_H_
