; The vector machine. `machine.py` describes its registers and steps, and fills in what follows a dollar sign.

%step = type { i32, i32, i32, i32, i32, i32 } ; operation, result, three operands, width

define void @run(ptr %steps, ptr %calls, ptr noalias %words, ptr noalias %doubts, ptr %rows, ptr %fuels,
                 i64 %count, i64 %end, i64 %cleared) {
start:
  br label %wave
wave:
  %number = phi i64 [ 0, %start ], [ %next.number, %stop ]
  %row.at = getelementptr i64, ptr %rows, i64 %number
  %row = load i64, ptr %row.at
  %fuel.at = getelementptr i64, ptr %fuels, i64 %number
  %fuel = load i64, ptr %fuel.at
  br label %clear
clear:
  %plane = phi i64 [ 0, %wave ], [ %next.plane, %clear ]
  %first = add i64 %plane, $FIRST_OF_A_FUNCTION
  %first.word = getelementptr i64, ptr %words, i64 %first
  %first.doubt = getelementptr i8, ptr %doubts, i64 %first
  %bytes = shl i64 %cleared, 3
  call void @llvm.memset.p0.i64(ptr %first.word, i8 0, i64 %bytes, i1 false)
  call void @llvm.memset.p0.i64(ptr %first.doubt, i8 0, i64 %cleared, i1 false)
  %next.plane = add i64 %plane, $PLANE
  %more.planes = icmp ult i64 %next.plane, %end
  br i1 %more.planes, label %clear, label %go
go:
  call void @one_wave(ptr %steps, ptr %calls, ptr %words, ptr %doubts, i64 %row, i64 %fuel, i64 %end)
  br label %stop
stop:
  %next.number = add i64 %number, 1
  %more = icmp ult i64 %next.number, %count
  br i1 %more, label %wave, label %done
done:
  ret void
}

define internal void @one_wave(ptr %steps, ptr %calls, ptr noalias %words, ptr noalias %doubts,
                               i64 %row, i64 %fuel, i64 %end) {
start:
  %last.plane = sub i64 %end, $PLANE
  br label %call

; A call is where its routine starts and stops, its own length, and its frame.
call:
  %place = phi i64 [ 0, %start ], [ %next.place, %returned ], [ %b, %jump ]
  %spent = phi i64 [ 0, %start ], [ %next.spent, %returned ], [ %next.spent, %jump ]
  %next.spent = add i64 %spent, 1
  %call.at = getelementptr i32, ptr %calls, i64 %place
  %routine = call i64 @field(ptr %call.at, i64 0)
  %routine.end = call i64 @field(ptr %call.at, i64 1)
  %length = call i64 @field(ptr %call.at, i64 2)
  %frame = getelementptr i32, ptr %call.at, i64 3
  br label %step
returned:
  %next.place = add i64 %place, %length
  br label %call

step:
  %counter = phi i64 [ %routine, %call ], [ %next.counter, %stepped ]
  %step.at = getelementptr %step, ptr %steps, i64 %counter
  %operation = call i64 @field(ptr %step.at, i64 0)
  %r = call i64 @operand(ptr %step.at, i64 1, ptr %frame)
  %a = call i64 @operand(ptr %step.at, i64 2, ptr %frame)
  %b = call i64 @operand(ptr %step.at, i64 3, ptr %frame)
  %c = call i64 @operand(ptr %step.at, i64 4, ptr %frame)
  %width = call i64 @field(ptr %step.at, i64 5)
  %spare = sub i64 64, %width
  %mask = lshr i64 -1, %spare
  %is.vector = icmp ult i64 %operation, $FIRST_BY_LANE
  br i1 %is.vector, label %vector, label %not.vector
not.vector:
  %is.by.lane = icmp ult i64 %operation, $FIRST_OF_A_WAVE
  br i1 %is.by.lane, label %lane, label %of.wave
stepped:
  %next.counter = add i64 %counter, 1
  %more.steps = icmp ult i64 %next.counter, %routine.end
  br i1 %more.steps, label %step, label %returned

; Eight lanes at a time.
vector:
  %plane = phi i64 [ 0, %step ], [ %next.plane, %vector.done ]
  %plane.words = getelementptr i64, ptr %words, i64 %plane
  %plane.doubts = getelementptr i8, ptr %doubts, i64 %plane
  %va = call <8 x i64> @words(ptr %plane.words, i64 %a)
  %vb = call <8 x i64> @words(ptr %plane.words, i64 %b)
  %da = call i64 @doubts(ptr %plane.doubts, i64 %a)
  %db = call i64 @doubts(ptr %plane.doubts, i64 %b)
  %either = or i64 %da, %db
  switch i64 %operation, label %never [ $VECTOR_CASES ]
$VECTOR_BODIES
vector.done:
  %vr = phi <8 x i64> $VECTOR_RESULTS
  %dr = phi i64 $VECTOR_DOUBTS
  %masks = call <8 x i64> @splat(i64 %mask)
  %vr.cut = and <8 x i64> %vr, %masks
  %vr.at = getelementptr i64, ptr %plane.words, i64 %r
  %dr.at = getelementptr i8, ptr %plane.doubts, i64 %r
  store <8 x i64> %vr.cut, ptr %vr.at, align 8
  store i64 %dr, ptr %dr.at, align 1
  %next.plane = add i64 %plane, $PLANE
  %more.planes = icmp ult i64 %next.plane, %end
  br i1 %more.planes, label %vector, label %stepped

; One lane at a time.
lane:
  %offset = phi i64 [ 0, %not.vector ], [ %next.offset, %lane.result ]
  %lane.words = getelementptr i64, ptr %words, i64 %offset
  %lane.doubts = getelementptr i8, ptr %doubts, i64 %offset
  %x = call i64 @word(ptr %lane.words, i64 %a)
  %y = call i64 @word(ptr %lane.words, i64 %b)
  %dx = call i8 @doubt(ptr %lane.doubts, i64 %a)
  %dy = call i8 @doubt(ptr %lane.doubts, i64 %b)
  %dxy = or i8 %dx, %dy
  switch i64 %operation, label %never [ $LANE_CASES ]
$LANE_BODIES
lane.result:
  %z = phi i64 $LANE_RESULTS
  %z.cut = and i64 %z, %mask
  call void @set(ptr %lane.words, ptr %lane.doubts, i64 %r, i64 %z.cut, i8 %dxy)
  %next.offset = call i64 @next_lane(i64 %offset)
  %more.lanes = icmp ult i64 %next.offset, %end
  br i1 %more.lanes, label %lane, label %stepped

; About the whole wave.
of.wave:
  switch i64 %operation, label %count [ i64 $watch, label %watch  i64 $scatter, label %scatter ]
scatter:
  call void @scatter(ptr %words, ptr %doubts, i64 %a, i64 %b, i64 %c, i64 %r, i64 %end)
  br label %stepped
watch:
  call void @watch(ptr %words, ptr %doubts, i64 %a, i64 %b, i64 %c, i64 %row, i64 %end)
  br label %stepped
count:
  %counted = call { i64, i64 } @lanes(ptr %words, ptr %doubts, i64 %a, i64 %end)
  %set = extractvalue { i64, i64 } %counted, 0
  %doubted = extractvalue { i64, i64 } %counted, 1
  %undoubted = xor i64 %doubted, -1
  %sure = and i64 %set, %undoubted
  %any = icmp ne i64 %set, 0
  %any.sure = icmp ne i64 %sure, 0
  %any.doubted = icmp ne i64 %doubted, 0
  switch i64 %operation, label %done [
    i64 $ballot, label %ballot  i64 $enter, label %enter  i64 $repeat, label %repeat
    i64 $fault, label %fault  i64 $reject, label %reject ]
ballot:
  %ballot.offset = phi i64 [ 0, %count ], [ %next.ballot.offset, %ballot ]
  %ballot.at = add i64 %r, %ballot.offset
  %ballot.doubt = zext i1 %any.doubted to i8
  call void @set(ptr %words, ptr %doubts, i64 %ballot.at, i64 %set, i8 %ballot.doubt)
  %next.ballot.offset = call i64 @next_lane(i64 %ballot.offset)
  %more.ballots = icmp ult i64 %next.ballot.offset, %end
  br i1 %more.ballots, label %ballot, label %stepped
enter:
  br i1 %any.doubted, label %done, label %enter.surely
enter.surely:
  br i1 %any, label %visit, label %jump
visit:
  %crowd = call i64 @llvm.ctpop.i64(i64 %set)
  call void @visit(ptr %words, i64 %c, i64 %crowd, i64 %row)
  br label %stepped
repeat:
  br i1 %any.doubted, label %done, label %repeat.surely
repeat.surely:
  br i1 %any, label %again, label %stepped
again:
  %has.fuel = icmp ult i64 %spent, %fuel
  br i1 %has.fuel, label %jump, label %done
jump:
  br label %call
fault:
  br i1 %any.sure, label %faulted, label %stepped
reject:
  %may.hold = or i1 %any, %any.doubted
  br i1 %may.hold, label %rejected, label %stepped
rejected:
  %rejected.at = call ptr @rejected(ptr %words, i64 %row)
  store i64 1, ptr %rejected.at
  br label %faulted
faulted:
  %faulted.at = getelementptr i64, ptr %words, i64 $FAULTED
  store i64 1, ptr %faulted.at
  br label %done
done:
  ret void
never:
  unreachable
}

; A record of two words: one more than the last row in which sure, active lanes differed; and in which bits.
; Once there is such a row, only a value that is %followed is looked at again.
define internal void @watch(ptr %words, ptr %doubts, i64 %value, i64 %record, i64 %followed, i64 %row, i64 %end)
    alwaysinline {
start:
  %found.at = getelementptr i64, ptr %words, i64 %record
  %found = load i64, ptr %found.at
  %found.row = sub i64 %found, 1
  %is.open.at = call ptr @rejected(ptr %words, i64 %found.row)
  %is.open = load i64, ptr %is.open.at
  %wanted = or i64 %is.open, %followed
  %looks = icmp ne i64 %wanted, 0
  br i1 %looks, label %plane, label %done
plane:
  %offset = phi i64 [ 0, %start ], [ %next.offset, %plane ]
  %some = phi <8 x i64> [ zeroinitializer, %start ], [ %next.some, %plane ]
  %all = phi <8 x i64> [ splat (i64 -1), %start ], [ %next.all, %plane ]
  %plane.words = getelementptr i64, ptr %words, i64 %offset
  %plane.doubts = getelementptr i8, ptr %doubts, i64 %offset
  %bits = call <8 x i64> @words(ptr %plane.words, i64 %value)
  %active = call <8 x i64> @words(ptr %plane.words, i64 $ACTIVE)
  %doubt.1 = call i64 @doubts(ptr %plane.doubts, i64 %value)
  %doubt.2 = bitcast i64 %doubt.1 to <8 x i8>
  %doubt = zext <8 x i8> %doubt.2 to <8 x i64>
  %counts = icmp sgt <8 x i64> %active, %doubt
  %or = or <8 x i64> %some, %bits
  %and = and <8 x i64> %all, %bits
  %next.some = select <8 x i1> %counts, <8 x i64> %or, <8 x i64> %some
  %next.all = select <8 x i1> %counts, <8 x i64> %and, <8 x i64> %all
  %next.offset = add i64 %offset, $PLANE
  %more = icmp ult i64 %next.offset, %end
  br i1 %more, label %plane, label %compare
compare:
  %in.some = call i64 @llvm.vector.reduce.or.v8i64(<8 x i64> %next.some)
  %in.all = call i64 @llvm.vector.reduce.and.v8i64(<8 x i64> %next.all)
  %not.in.all = xor i64 %in.all, -1
  %apart = and i64 %in.some, %not.in.all
  %differs = icmp ne i64 %apart, 0
  br i1 %differs, label %note, label %done
note:
  %spread.at = getelementptr i64, ptr %found.at, i64 1
  %spread = load i64, ptr %spread.at
  %wider = or i64 %spread, %apart
  store i64 %wider, ptr %spread.at
  %is.first = icmp ne i64 %is.open, 0
  %this = add i64 %row, 1
  %kept = select i1 %is.first, i64 %this, i64 %found
  store i64 %kept, ptr %found.at
  br label %done
done:
  ret void
}

; A record of three words: the most lanes that have come together, in which row, and how often two or more did.
define internal void @visit(ptr %words, i64 %record, i64 %crowd, i64 %row) alwaysinline {
  %most.at = getelementptr i64, ptr %words, i64 %record
  %row.at = getelementptr i64, ptr %most.at, i64 1
  %times.at = getelementptr i64, ptr %most.at, i64 2
  %most = load i64, ptr %most.at
  %best = load i64, ptr %row.at
  %times = load i64, ptr %times.at
  %is.better = icmp ugt i64 %crowd, %most
  %new.most = select i1 %is.better, i64 %crowd, i64 %most
  %new.best = select i1 %is.better, i64 %row, i64 %best
  %is.together = icmp ugt i64 %crowd, 1
  %one = zext i1 %is.together to i64
  %new.times = add i64 %times, %one
  store i64 %new.most, ptr %most.at
  store i64 %new.best, ptr %row.at
  store i64 %new.times, ptr %times.at
  ret void
}

; Lane by lane, so that the highest wins. One whose index is in doubt stores nothing.
define internal void @scatter(ptr %words, ptr %doubts, i64 %index, i64 %value, i64 %flag, i64 %table, i64 %end)
    alwaysinline {
start:
  br label %lane
lane:
  %offset = phi i64 [ 0, %start ], [ %next.offset, %next ]
  %lane.words = getelementptr i64, ptr %words, i64 %offset
  %lane.doubts = getelementptr i8, ptr %doubts, i64 %offset
  %enabled = call i64 @word(ptr %lane.words, i64 %flag)
  %stray.1 = call i8 @doubt(ptr %lane.doubts, i64 %index)
  %stray = zext i8 %stray.1 to i64
  %stores = icmp ugt i64 %enabled, %stray
  br i1 %stores, label %store, label %next
store:
  %entry = call i64 @word(ptr %lane.words, i64 %index)
  %bounded = call i64 @llvm.umin.i64(i64 %entry, i64 $LAST_ENTRY)
  %cell = add i64 %table, %bounded
  %word = call i64 @word(ptr %lane.words, i64 %value)
  %doubt = call i8 @doubt(ptr %lane.doubts, i64 %value)
  call void @set(ptr %words, ptr %doubts, i64 %cell, i64 %word, i8 %doubt)
  br label %next
next:
  %next.offset = call i64 @next_lane(i64 %offset)
  %more = icmp ult i64 %next.offset, %end
  br i1 %more, label %lane, label %done
done:
  ret void
}

; The lanes in which a flag is set, and those in which it is in doubt.
define internal { i64, i64 } @lanes(ptr %words, ptr %doubts, i64 %flag, i64 %end) alwaysinline {
start:
  br label %plane
plane:
  %offset = phi i64 [ %end, %start ], [ %lower, %plane ]
  %set = phi i64 [ 0, %start ], [ %next.set, %plane ]
  %doubted = phi i64 [ 0, %start ], [ %next.doubted, %plane ]
  %lower = sub i64 %offset, $PLANE
  %at = add i64 %lower, %flag
  %bits = call <8 x i64> @words(ptr %words, i64 %at)
  %holds = icmp ne <8 x i64> %bits, zeroinitializer
  %doubt.1 = call i64 @doubts(ptr %doubts, i64 %at)
  %doubt.2 = bitcast i64 %doubt.1 to <8 x i8>
  %doubt = icmp ne <8 x i8> %doubt.2, zeroinitializer
  %next.set = call i64 @appended(i64 %set, <8 x i1> %holds)
  %next.doubted = call i64 @appended(i64 %doubted, <8 x i1> %doubt)
  %more = icmp ne i64 %lower, 0
  br i1 %more, label %plane, label %done
done:
  %half = insertvalue { i64, i64 } poison, i64 %next.set, 0
  %both = insertvalue { i64, i64 } %half, i64 %next.doubted, 1
  ret { i64, i64 } %both
}

define internal i64 @appended(i64 %higher, <8 x i1> %flags) alwaysinline {
  %byte = bitcast <8 x i1> %flags to i8
  %low = zext i8 %byte to i64
  %high = shl i64 %higher, 8
  %all = or i64 %high, %low
  ret i64 %all
}

define internal i64 @next_lane(i64 %offset) alwaysinline {
  %lane = and i64 %offset, 7
  %is.last = icmp eq i64 %lane, 7
  %over = sub i64 $PLANE, 7
  %step = select i1 %is.last, i64 %over, i64 1
  %next = add i64 %offset, %step
  ret i64 %next
}

; A number below zero counts back from -1 into the frame.
define internal i64 @operand(ptr %step, i64 %index, ptr %frame) alwaysinline {
  %written.at = getelementptr i32, ptr %step, i64 %index
  %written = call i64 @field(ptr %step, i64 %index)
  %is.passed = icmp slt i64 %written, 0
  %slot = xor i64 %written, -1
  %passed.at = getelementptr i32, ptr %frame, i64 %slot
  %at = select i1 %is.passed, ptr %passed.at, ptr %written.at
  %found = call i64 @field(ptr %at, i64 0)
  ret i64 %found
}

define internal ptr @rejected(ptr %words, i64 %row) alwaysinline {
  %index = add i64 %row, $REJECTED
  %at = getelementptr i64, ptr %words, i64 %index
  ret ptr %at
}

define internal i64 @field(ptr %record, i64 %index) alwaysinline {
  %at = getelementptr i32, ptr %record, i64 %index
  %narrow = load i32, ptr %at
  %wide = sext i32 %narrow to i64
  ret i64 %wide
}

define internal <8 x i64> @words(ptr %words, i64 %index) alwaysinline {
  %at = getelementptr i64, ptr %words, i64 %index
  %eight = load <8 x i64>, ptr %at, align 8
  ret <8 x i64> %eight
}

define internal i64 @doubts(ptr %doubts, i64 %index) alwaysinline {
  %at = getelementptr i8, ptr %doubts, i64 %index
  %eight = load i64, ptr %at, align 1
  ret i64 %eight
}

; The words and the doubts at eight places.
define internal { <8 x i64>, i64 } @fetch(ptr %words, ptr %doubts, <8 x i64> %places) alwaysinline {
  %words.at = getelementptr i64, ptr %words, <8 x i64> %places
  %doubts.at = getelementptr i8, ptr %doubts, <8 x i64> %places
  %found = call <8 x i64> @llvm.masked.gather.v8i64.v8p0(<8 x ptr> %words.at, <8 x i1> splat (i1 1), <8 x i64> poison)
  %bytes = call <8 x i8> @llvm.masked.gather.v8i8.v8p0(<8 x ptr> %doubts.at, <8 x i1> splat (i1 1), <8 x i8> poison)
  %doubt = bitcast <8 x i8> %bytes to i64
  %half = insertvalue { <8 x i64>, i64 } poison, <8 x i64> %found, 0
  %both = insertvalue { <8 x i64>, i64 } %half, i64 %doubt, 1
  ret { <8 x i64>, i64 } %both
}

define internal <8 x i64> @splat(i64 %word) alwaysinline {
  %first = insertelement <8 x i64> poison, i64 %word, i64 0
  %all = shufflevector <8 x i64> %first, <8 x i64> poison, <8 x i32> zeroinitializer
  ret <8 x i64> %all
}

define internal i64 @word(ptr %words, i64 %index) alwaysinline {
  %at = getelementptr i64, ptr %words, i64 %index
  %word = load i64, ptr %at
  ret i64 %word
}

define internal i8 @doubt(ptr %doubts, i64 %index) alwaysinline {
  %at = getelementptr i8, ptr %doubts, i64 %index
  %doubt = load i8, ptr %at
  ret i8 %doubt
}

define internal void @set(ptr %words, ptr %doubts, i64 %index, i64 %word, i8 %doubt) alwaysinline {
  %word.at = getelementptr i64, ptr %words, i64 %index
  %doubt.at = getelementptr i8, ptr %doubts, i64 %index
  store i64 %word, ptr %word.at
  store i8 %doubt, ptr %doubt.at
  ret void
}
