; flatten-cfg joins the two tests with `and`, so it branches on a poison `%b` that the first test had guarded.
; RUN: opt -S -passes=flatten-cfg %s

target triple = "amdgcn-amd-amdhsa"

define void @f(i32 noundef %a, i32 %b, ptr addrspace(1) noundef %out) #0 {
entry:
  %first = icmp eq i32 %a, 0
  br i1 %first, label %next, label %end

next:
  %second = icmp ne i32 %b, 0
  br i1 %second, label %both, label %end

both:
  store i32 1, ptr addrspace(1) %out
  br label %end

end:
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" }
