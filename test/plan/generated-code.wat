(module
  (import "env" "memory" (memory 0))
  (import "env" "longLength" (func $longLength (param $pos i32) (result i64)))
  (import "env" "copyText" (func $copyText (param $to i32) (param $from i32) (param $length i32) (result i32)))
  (import "env" "longTag" (func $longTag (param $pos i32) (result i32)))
  (import "env" "skipUnknown" (func $skipUnknown (param $pos i32) (param $end i32) (param $depth i32) (param $message i32) (result i32)))
  (import "env" "prepare" (func $prepare (param $node i32) (param $row i32) (param $need i32)))
  (import "env" "isUtf8" (func $isUtf8 (param $start i32) (param $end i32) (result i32)))
  (import "env" "appendVarints32" (func $appendVarints32 (param $node i32) (param $row i32) (param $start i32) (param $end i32) (result i32)))
  (import "env" "copyBytes" (func $copyBytes (param $to i32) (param $from i32) (param $length i32)))
  (import "env" "noteUndeclared" (func $noteUndeclared (param $message i32) (param $tag i32)))
  (import "env" "clear" (func $clear (param $node i32) (param $row i32)))
  (export "run" (func $run))
  (func $record (param $start i32) (param $end i32) (result i32)
    (local i32 i32 i32 i32 i32 i64 v128 v128 v128 i64 i64 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)
    (i32.ge_u (i32.add (i32.load offset=180360 (i32.const 0)) (i32.const 0)) (i32.load offset=180364 (i32.const 0))) if
      (call $call.prepare (i32.add (i32.const 0) (i32.const 180352)) (i32.const 0) (i32.const 0))
    end
    (i32.store offset=180360 (i32.const 0) (i32.add (local.tee 4 (i32.load offset=180360 (i32.const 0))) (i32.const 1)))
    (local.set 3 (i32.add (i32.load offset=180352 (i32.const 0)) (i32.shl (i32.const 0) (i32.const 2))))
    (i32.store (local.get 3) (i32.add (i32.load (local.get 3)) (i32.const 1)))
    (local.set 16 (local.get 4))
    (local.set 14 (local.get $start))
    (local.set 15 (local.get $end))
    block $L0
      (br_if $L0 (i32.ge_u (local.get 14) (local.get 15)))
      (local.set 17 (local.get 14))
      (i32.ge_u (local.tee 19 (i32.load8_u (local.get 14))) (i32.const 128)) if
        (i32.lt_u (i32.sub (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 1)) (i32.const 127)) if
          (local.set 19 (i32.or (i32.and (local.get 19) (i32.const 127)) (i32.shl (local.get 13) (i32.const 7))))
          else
          (local.set 19 (call $call.longTag (local.get 14)))
          (local.set 14 (i32.add (local.get 14) (i32.load offset=40 (i32.const 0))))
          (i32.ge_u (local.get 14) (local.get 15)) if
            (local.set 19 (i32.const 0))
          end
        end
      end
      loop $L1
        block $L2
          block $L3
            block $L4
              block $L5
                block $L6
                  block $L7
                    block $L8
                    block $L9
                    block $L10
                    block $L11
                    block $L12
                    block $L13
                    block $L14
                    block $L15
                    block $L16
                    block $L17
                    block $L18
                    block $L19
                    block $L20
                    (br_if $L20 (i32.eq (local.get 19) (i32.const 8)))
                    block $L21
                    block $L22
                    block $L23
                    block $L24
                    block $L25
                    block $L26
                    block $L27
                    block $L28
                    block $L29
                    (br_table $L29 $L28 $L27 $L26 $L25 $L24 $L23 $L22 $L21 $L10 (i32.sub (i32.shr_u (local.get 19) (i32.const 3)) (i32.const 1)))
                    end $L29
                    (br_if $L20 (i32.eq (local.get 19) (i32.const 8)))
                    (br $L10)
                    end $L28
                    (br_if $L19 (i32.eq (local.get 19) (i32.const 18)))
                    (br $L10)
                    end $L27
                    (br_if $L18 (i32.eq (local.get 19) (i32.const 24)))
                    (br $L10)
                    end $L26
                    (br_if $L17 (i32.eq (local.get 19) (i32.const 34)))
                    (br_if $L16 (i32.eq (local.get 19) (i32.const 32)))
                    (br $L10)
                    end $L25
                    (br_if $L15 (i32.eq (local.get 19) (i32.const 42)))
                    (br $L10)
                    end $L24
                    (br_if $L14 (i32.eq (local.get 19) (i32.const 50)))
                    (br $L10)
                    end $L23
                    (br_if $L13 (i32.eq (local.get 19) (i32.const 61)))
                    (br $L10)
                    end $L22
                    (br_if $L12 (i32.eq (local.get 19) (i32.const 66)))
                    (br $L10)
                    end $L21
                    (br_if $L11 (i32.eq (local.get 19) (i32.const 72)))
                    (br $L10)
                    end $L20
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 7 (i64.extend_i32_u (local.get 13)))
                    (local.set 18 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (i64.eqz (local.tee 12 (i64.and (i64.xor (local.tee 11 (i64.load offset=1 (local.get 14))) (i64.const -1)) (i64.const -9187201950435737472)))) if
                    (local.set 7 (i64.shl (i64.load8_u offset=9 (local.get 14)) (i64.const 56)))
                    (i32.ge_u (i32.load8_u offset=9 (local.get 14)) (i32.const 128)) if
                    (i32.ge_u (i32.load8_u offset=10 (local.get 14)) (i32.const 128)) if
                    (br $L9)
                    end
                    (local.set 7 (i64.xor (local.get 7) (i64.shl (i64.xor (i64.load8_u offset=10 (local.get 14)) (i64.const 1)) (i64.const 63))))
                    (local.set 18 (i32.add (local.get 14) (i32.const 11)))
                    else
                    (local.set 18 (i32.add (local.get 14) (i32.const 10)))
                    end
                    else
                    (local.set 11 (i64.and (local.get 11) (i64.xor (local.get 12) (i64.sub (local.get 12) (i64.const 1)))))
                    (local.set 7 (i64.const 0))
                    (local.set 18 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get 12))) (i32.const 3))))
                    end
                    (local.set 11 (i64.or (i64.and (local.get 11) (i64.const 35747867511423103)) (i64.shr_u (i64.and (local.get 11) (i64.const 9151454082924314368)) (i64.const 1))))
                    (local.set 11 (i64.or (i64.and (local.get 11) (i64.const 70364449226751)) (i64.shr_u (i64.and (local.get 11) (i64.const 4611404544524353536)) (i64.const 2))))
                    (local.set 11 (i64.or (i64.and (local.get 11) (i64.const 268435455)) (i64.shr_u (i64.and (local.get 11) (i64.const 1152921500311879680)) (i64.const 4))))
                    (local.set 7 (i64.or (local.get 7) (local.get 11)))
                    end
                    (local.set 7 (i64.xor (i64.shr_u (local.get 7) (i64.const 1)) (i64.sub (i64.const 0) (i64.and (local.get 7) (i64.const 1)))))
                    (i32.lt_u (i32.load offset=180544 (i32.const 0)) (i32.const 180352)) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 180544)))
                    (local.set 19 (i32.const 8))
                    (br $L8)
                    end
                    (i64.store (i32.add (i32.load offset=180544 (i32.const 0)) (i32.shl (local.get 16) (i32.const 3))) (local.get 7))
                    (i32.store8 (i32.add (i32.load offset=180548 (i32.const 0)) (local.get 16)) (i32.const 1))
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L19 (i32.eq (i32.load8_u (local.get 14)) (i32.const 18)))
                    (br_if $L18 (i32.eq (i32.load8_u (local.get 14)) (i32.const 24)))
                    (br_if $L17 (i32.eq (i32.load8_u (local.get 14)) (i32.const 34)))
                    (br $L4)
                    end $L19
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 5 (local.get 13))
                    (local.set 17 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (local.set 5 (i32.load offset=1 (local.get 14)))
                    (local.tee 13 (i32.and (i32.xor (local.get 5) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 17 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 13)) (i32.const 3))))
                    (local.set 5 (i32.and (local.get 5) (i32.xor (local.get 13) (i32.sub (local.get 13) (i32.const 1)))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 5) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 16383)) (i32.shr_u (i32.and (local.get 5) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 11 (call $call.longLength (i32.add (local.get 14) (i32.const 1))))
                    (local.set 5 (i32.wrap_i64 (local.get 11)))
                    (local.set 17 (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 5) (i32.sub (local.get 15) (local.get 17))) if
                    (br $L2)
                    end
                    (local.set 18 (i32.add (local.get 17) (local.get 5)))
                    (i32.lt_u (i32.load offset=180640 (i32.const 0)) (i32.const 180352)) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 180640)))
                    (local.set 19 (i32.const 18))
                    (br $L8)
                    end
                    (i32.store8 (i32.add (i32.load offset=180644 (i32.const 0)) (local.get 16)) (i32.const 1))
                    (local.set 22 (local.get 16))
                    (local.set 20 (local.get 17))
                    (local.set 21 (local.get 18))
                    block $L30
                    (br_if $L30 (i32.ge_u (local.get 20) (local.get 21)))
                    (local.set 23 (local.get 20))
                    (i32.ge_u (local.tee 25 (i32.load8_u (local.get 20))) (i32.const 128)) if
                    (i32.lt_u (i32.sub (local.tee 13 (i32.load8_u offset=1 (local.get 20))) (i32.const 1)) (i32.const 127)) if
                    (local.set 25 (i32.or (i32.and (local.get 25) (i32.const 127)) (i32.shl (local.get 13) (i32.const 7))))
                    else
                    (local.set 25 (call $call.longTag (local.get 20)))
                    (local.set 20 (i32.add (local.get 20) (i32.load offset=40 (i32.const 0))))
                    (i32.ge_u (local.get 20) (local.get 21)) if
                    (local.set 25 (i32.const 0))
                    end
                    end
                    end
                    loop $L31
                    block $L32
                    block $L33
                    block $L34
                    block $L35
                    block $L36
                    block $L37
                    block $L38
                    block $L39
                    block $L40
                    (br_if $L40 (i32.eq (local.get 25) (i32.const 10)))
                    (br_if $L40 (i32.eq (local.get 25) (i32.const 10)))
                    (br $L39)
                    end $L40
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 20))) (i32.const 128)) if
                    (local.set 5 (local.get 13))
                    (local.set 23 (i32.add (local.get 20) (i32.const 2)))
                    else
                    (local.set 5 (i32.load offset=1 (local.get 20)))
                    (local.tee 13 (i32.and (i32.xor (local.get 5) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 23 (i32.add (i32.add (local.get 20) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 13)) (i32.const 3))))
                    (local.set 5 (i32.and (local.get 5) (i32.xor (local.get 13) (i32.sub (local.get 13) (i32.const 1)))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 5) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 16383)) (i32.shr_u (i32.and (local.get 5) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 11 (call $call.longLength (i32.add (local.get 20) (i32.const 1))))
                    (local.set 5 (i32.wrap_i64 (local.get 11)))
                    (local.set 23 (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 5) (i32.sub (local.get 21) (local.get 23))) if
                    (br $L32)
                    end
                    (local.set 24 (i32.add (local.get 23) (local.get 5)))
                    (i32.ge_u (i32.add (i32.load offset=180744 (i32.const 0)) (i32.sub (local.get 24) (local.get 23))) (i32.load offset=180748 (i32.const 0))) if
                    (local.set 4 (i32.sub (local.get 24) (local.get 23)))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 180736)))
                    (local.set 25 (i32.const 10))
                    (br $L37)
                    end
                    (local.set 5 (i32.sub (local.get 24) (local.get 23)))
                    (local.set 3 (i32.add (i32.load offset=180736 (i32.const 0)) (i32.shl (local.get 22) (i32.const 2))))
                    (local.set 2 (i32.sub (i32.load offset=180744 (i32.const 0)) (i32.load (local.get 3))))
                    (i32.store (local.get 3) (local.get 5))
                    (i32.store offset=180744 (i32.const 0) (i32.add (local.get 2) (local.get 5)))
                    (local.set 3 (i32.add (i32.load offset=180752 (i32.const 0)) (local.get 2)))
                    (i32.le_u (local.get 5) (i32.const 32)) if
                    (local.set 8 (v128.load (local.get 23)))
                    (local.set 9 (v128.load offset=16 (local.get 23)))
                    (v128.store (local.get 3) (local.get 8))
                    (v128.store offset=16 (local.get 3) (local.get 9))
                    (local.set 6 (i32.lt_u (i32.ctz (i32.or (i8x16.bitmask (local.get 8)) (i32.shl (i8x16.bitmask (local.get 9)) (i32.const 16)))) (local.get 5)))
                    else
                    (i32.le_u (local.get 5) (i32.const 512)) if
                    (local.set 13 (i32.sub (local.get 5) (i32.const 32)))
                    (local.set 8 (v128.load (i32.add (local.get 23) (local.get 13))))
                    (local.set 9 (v128.load offset=16 (i32.add (local.get 23) (local.get 13))))
                    (v128.store (i32.add (local.get 3) (local.get 13)) (local.get 8))
                    (v128.store offset=16 (i32.add (local.get 3) (local.get 13)) (local.get 9))
                    (local.set 10 (v128.or (local.get 8) (local.get 9)))
                    (local.set 13 (i32.const 0))
                    loop $L41
                    (local.set 8 (v128.load (i32.add (local.get 23) (local.get 13))))
                    (local.set 9 (v128.load offset=16 (i32.add (local.get 23) (local.get 13))))
                    (v128.store (i32.add (local.get 3) (local.get 13)) (local.get 8))
                    (v128.store offset=16 (i32.add (local.get 3) (local.get 13)) (local.get 9))
                    (local.set 10 (v128.or (local.get 10) (v128.or (local.get 8) (local.get 9))))
                    (br_if $L41 (i32.lt_u (local.tee 13 (i32.add (local.get 13) (i32.const 32))) (i32.sub (local.get 5) (i32.const 32))))
                    end $L41
                    (local.set 6 (i8x16.bitmask (local.get 10)))
                    else
                    (local.set 6 (call $call.copyText (local.get 3) (local.get 23) (local.get 5)))
                    end
                    end
                    (br_if $L36 (local.get 6))
                    (br_if $L33 (i32.ge_u (local.get 24) (local.get 21)))
                    (local.set 20 (local.get 24))
                    (br $L34)
                    end $L39
                    (i32.eqz (local.tee 24 (call $call.skipUnknown (local.get 23) (local.get 21) (i32.load offset=180712 (i32.const 0)) (i32.load offset=180732 (i32.const 0))))) if
                    (return (i32.const 0))
                    end
                    (i32.store offset=24 (i32.const 0) (i32.add (i32.load offset=24 (i32.const 0)) (i32.sub (local.get 24) (local.get 23))))
                    (br $L35)
                    end $L38
                    (i32.store offset=32 (i32.const 0) (i32.const 2))
                    (i32.store offset=36 (i32.const 0) (local.get 20))
                    (return (i32.const 0))
                    end $L37
                    (call $call.prepare (local.get 3) (local.get 22) (local.get 4))
                    (local.set 23 (local.get 20))
                    (br $L31)
                    end $L36
                    (br_if $L35 (call $call.isUtf8 (local.get 23) (local.get 24)))
                    (i32.store offset=32 (i32.const 0) (i32.const 5))
                    (i32.store offset=36 (i32.const 0) (local.get 20))
                    (return (i32.const 0))
                    end $L35
                    (br_if $L33 (i32.ge_u (local.get 24) (local.get 21)))
                    (local.set 20 (local.get 24))
                    end $L34
                    (local.set 23 (local.get 20))
                    (i32.ge_u (local.tee 25 (i32.load8_u (local.get 20))) (i32.const 128)) if
                    (i32.lt_u (i32.sub (local.tee 13 (i32.load8_u offset=1 (local.get 20))) (i32.const 1)) (i32.const 127)) if
                    (local.set 25 (i32.or (i32.and (local.get 25) (i32.const 127)) (i32.shl (local.get 13) (i32.const 7))))
                    else
                    (local.set 25 (call $call.longTag (local.get 20)))
                    (local.set 20 (i32.add (local.get 20) (i32.load offset=40 (i32.const 0))))
                    (i32.ge_u (local.get 20) (local.get 21)) if
                    (local.set 25 (i32.const 0))
                    end
                    end
                    end
                    (br $L31)
                    end $L33
                    (br_if $L30 (i32.eq (local.get 24) (local.get 21)))
                    end $L32
                    (i32.store offset=32 (i32.const 0) (i32.const 1))
                    (i32.store offset=36 (i32.const 0) (local.get 20))
                    (return (i32.const 0))
                    end $L31
                    end $L30
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L18 (i32.eq (i32.load8_u (local.get 14)) (i32.const 24)))
                    (br_if $L17 (i32.eq (i32.load8_u (local.get 14)) (i32.const 34)))
                    (br_if $L15 (i32.eq (i32.load8_u (local.get 14)) (i32.const 42)))
                    (br $L4)
                    end $L18
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 2 (local.get 13))
                    (local.set 18 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (i64.eqz (local.tee 12 (i64.and (i64.xor (local.tee 11 (i64.load offset=1 (local.get 14))) (i64.const -1)) (i64.const -9187201950435737472)))) if
                    (i32.ge_u (i32.load8_u offset=9 (local.get 14)) (i32.const 128)) if
                    (i32.ge_u (i32.load8_u offset=10 (local.get 14)) (i32.const 128)) if
                    (br $L9)
                    end
                    (local.set 18 (i32.add (local.get 14) (i32.const 11)))
                    else
                    (local.set 18 (i32.add (local.get 14) (i32.const 10)))
                    end
                    else
                    (local.set 11 (i64.and (local.get 11) (i64.xor (local.get 12) (i64.sub (local.get 12) (i64.const 1)))))
                    (local.set 18 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get 12))) (i32.const 3))))
                    end
                    (local.set 2 (i32.wrap_i64 (local.get 11)))
                    (local.set 2 (i32.or (i32.and (local.get 2) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 2) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 2 (i32.or (i32.and (local.get 2) (i32.const 16383)) (i32.shr_u (i32.and (local.get 2) (i32.const 1073676288)) (i32.const 2))))
                    (local.set 2 (i32.or (local.get 2) (i32.shl (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))) (i32.const 28))))
                    end
                    (i32.eqz (i32.le_u (i32.sub (local.get 2) (i32.const 0)) (i32.const 1))) if
                    (local.set 19 (i32.const 24))
                    (br $L7)
                    end
                    (i32.lt_u (i32.load offset=180832 (i32.const 0)) (i32.const 180352)) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 180832)))
                    (local.set 19 (i32.const 24))
                    (br $L8)
                    end
                    (i32.store (i32.add (i32.load offset=180832 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))) (local.get 2))
                    (i32.store8 (i32.add (i32.load offset=180836 (i32.const 0)) (local.get 16)) (i32.const 1))
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L17 (i32.eq (i32.load8_u (local.get 14)) (i32.const 34)))
                    (br_if $L15 (i32.eq (i32.load8_u (local.get 14)) (i32.const 42)))
                    (br_if $L14 (i32.eq (i32.load8_u (local.get 14)) (i32.const 50)))
                    (br $L4)
                    end $L17
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 5 (local.get 13))
                    (local.set 17 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (local.set 5 (i32.load offset=1 (local.get 14)))
                    (local.tee 13 (i32.and (i32.xor (local.get 5) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 17 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 13)) (i32.const 3))))
                    (local.set 5 (i32.and (local.get 5) (i32.xor (local.get 13) (i32.sub (local.get 13) (i32.const 1)))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 5) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 16383)) (i32.shr_u (i32.and (local.get 5) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 11 (call $call.longLength (i32.add (local.get 14) (i32.const 1))))
                    (local.set 5 (i32.wrap_i64 (local.get 11)))
                    (local.set 17 (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 5) (i32.sub (local.get 15) (local.get 17))) if
                    (br $L2)
                    end
                    (local.set 18 (i32.add (local.get 17) (local.get 5)))
                    (i64.eq (i64.add (i64.ctz (i64.and (i64.xor (i64.load (local.get 17)) (i64.const -1)) (i64.const -9187201950435737472))) (i64.const 1)) (i64.shl (i64.extend_i32_u (i32.sub (local.get 18) (local.get 17))) (i64.const 3))) if
                    (i32.lt_u (local.tee 13 (i32.load8_u (local.get 17))) (i32.const 128)) if
                    (local.set 2 (local.get 13))
                    (local.set 18 (i32.add (local.get 17) (i32.const 1)))
                    else
                    (i64.eqz (local.tee 12 (i64.and (i64.xor (local.tee 11 (i64.load (local.get 17))) (i64.const -1)) (i64.const -9187201950435737472)))) if
                    (i32.ge_u (i32.load8_u offset=8 (local.get 17)) (i32.const 128)) if
                    (i32.ge_u (i32.load8_u offset=9 (local.get 17)) (i32.const 128)) if
                    (br $L9)
                    end
                    (local.set 18 (i32.add (local.get 17) (i32.const 10)))
                    else
                    (local.set 18 (i32.add (local.get 17) (i32.const 9)))
                    end
                    else
                    (local.set 11 (i64.and (local.get 11) (i64.xor (local.get 12) (i64.sub (local.get 12) (i64.const 1)))))
                    (local.set 18 (i32.add (i32.add (local.get 17) (i32.const 1)) (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get 12))) (i32.const 3))))
                    end
                    (local.set 2 (i32.wrap_i64 (local.get 11)))
                    (local.set 2 (i32.or (i32.and (local.get 2) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 2) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 2 (i32.or (i32.and (local.get 2) (i32.const 16383)) (i32.shr_u (i32.and (local.get 2) (i32.const 1073676288)) (i32.const 2))))
                    (local.set 2 (i32.or (local.get 2) (i32.shl (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))) (i32.const 28))))
                    end
                    (i32.ge_u (i32.add (i32.load offset=180936 (i32.const 0)) (i32.const 0)) (i32.load offset=180940 (i32.const 0))) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 180928)))
                    (local.set 19 (i32.const 34))
                    (br $L8)
                    end
                    (i32.store offset=180936 (i32.const 0) (i32.add (local.tee 4 (i32.load offset=180936 (i32.const 0))) (i32.const 1)))
                    (local.set 3 (i32.add (i32.load offset=180928 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))))
                    (i32.store (local.get 3) (i32.add (i32.load (local.get 3)) (i32.const 1)))
                    (i32.store (i32.add (i32.load offset=180944 (i32.const 0)) (i32.shl (local.get 4) (i32.const 2))) (local.get 2))
                    else
                    (br_if $L6 (i32.eqz (call $call.appendVarints32 (i32.add (i32.const 0) (i32.const 180928)) (local.get 16) (local.get 17) (local.get 18))))
                    end
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L15 (i32.eq (i32.load8_u (local.get 14)) (i32.const 42)))
                    (br_if $L14 (i32.eq (i32.load8_u (local.get 14)) (i32.const 50)))
                    (br_if $L13 (i32.eq (i32.load8_u (local.get 14)) (i32.const 61)))
                    (br $L4)
                    end $L16
                    loop $L42
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 2 (local.get 13))
                    (local.set 18 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (i64.eqz (local.tee 12 (i64.and (i64.xor (local.tee 11 (i64.load offset=1 (local.get 14))) (i64.const -1)) (i64.const -9187201950435737472)))) if
                    (i32.ge_u (i32.load8_u offset=9 (local.get 14)) (i32.const 128)) if
                    (i32.ge_u (i32.load8_u offset=10 (local.get 14)) (i32.const 128)) if
                    (br $L9)
                    end
                    (local.set 18 (i32.add (local.get 14) (i32.const 11)))
                    else
                    (local.set 18 (i32.add (local.get 14) (i32.const 10)))
                    end
                    else
                    (local.set 11 (i64.and (local.get 11) (i64.xor (local.get 12) (i64.sub (local.get 12) (i64.const 1)))))
                    (local.set 18 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get 12))) (i32.const 3))))
                    end
                    (local.set 2 (i32.wrap_i64 (local.get 11)))
                    (local.set 2 (i32.or (i32.and (local.get 2) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 2) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 2 (i32.or (i32.and (local.get 2) (i32.const 16383)) (i32.shr_u (i32.and (local.get 2) (i32.const 1073676288)) (i32.const 2))))
                    (local.set 2 (i32.or (local.get 2) (i32.shl (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))) (i32.const 28))))
                    end
                    (i32.ge_u (i32.add (i32.load offset=180936 (i32.const 0)) (i32.const 0)) (i32.load offset=180940 (i32.const 0))) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 180928)))
                    (local.set 19 (i32.const 32))
                    (br $L8)
                    end
                    (i32.store offset=180936 (i32.const 0) (i32.add (local.tee 4 (i32.load offset=180936 (i32.const 0))) (i32.const 1)))
                    (local.set 3 (i32.add (i32.load offset=180928 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))))
                    (i32.store (local.get 3) (i32.add (i32.load (local.get 3)) (i32.const 1)))
                    (i32.store (i32.add (i32.load offset=180944 (i32.const 0)) (i32.shl (local.get 4) (i32.const 2))) (local.get 2))
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L42 (i32.eq (i32.load8_u (local.get 14)) (i32.const 32)))
                    (br_if $L15 (i32.eq (i32.load8_u (local.get 14)) (i32.const 42)))
                    (br_if $L14 (i32.eq (i32.load8_u (local.get 14)) (i32.const 50)))
                    end $L42
                    (br $L4)
                    end $L15
                    loop $L43
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 5 (local.get 13))
                    (local.set 17 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (local.set 5 (i32.load offset=1 (local.get 14)))
                    (local.tee 13 (i32.and (i32.xor (local.get 5) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 17 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 13)) (i32.const 3))))
                    (local.set 5 (i32.and (local.get 5) (i32.xor (local.get 13) (i32.sub (local.get 13) (i32.const 1)))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 5) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 16383)) (i32.shr_u (i32.and (local.get 5) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 11 (call $call.longLength (i32.add (local.get 14) (i32.const 1))))
                    (local.set 5 (i32.wrap_i64 (local.get 11)))
                    (local.set 17 (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 5) (i32.sub (local.get 15) (local.get 17))) if
                    (br $L2)
                    end
                    (local.set 18 (i32.add (local.get 17) (local.get 5)))
                    (i32.ge_u (i32.add (i32.load offset=181032 (i32.const 0)) (i32.const 0)) (i32.load offset=181036 (i32.const 0))) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181024)))
                    (local.set 19 (i32.const 42))
                    (br $L8)
                    end
                    (i32.store offset=181032 (i32.const 0) (i32.add (local.tee 4 (i32.load offset=181032 (i32.const 0))) (i32.const 1)))
                    (local.set 3 (i32.add (i32.load offset=181024 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))))
                    (i32.store (local.get 3) (i32.add (i32.load (local.get 3)) (i32.const 1)))
                    (local.set 28 (local.get 4))
                    (local.set 26 (local.get 17))
                    (local.set 27 (local.get 18))
                    block $L44
                    (br_if $L44 (i32.ge_u (local.get 26) (local.get 27)))
                    (local.set 29 (local.get 26))
                    (i32.ge_u (local.tee 31 (i32.load8_u (local.get 26))) (i32.const 128)) if
                    (i32.lt_u (i32.sub (local.tee 13 (i32.load8_u offset=1 (local.get 26))) (i32.const 1)) (i32.const 127)) if
                    (local.set 31 (i32.or (i32.and (local.get 31) (i32.const 127)) (i32.shl (local.get 13) (i32.const 7))))
                    else
                    (local.set 31 (call $call.longTag (local.get 26)))
                    (local.set 26 (i32.add (local.get 26) (i32.load offset=40 (i32.const 0))))
                    (i32.ge_u (local.get 26) (local.get 27)) if
                    (local.set 31 (i32.const 0))
                    end
                    end
                    end
                    loop $L45
                    block $L46
                    block $L47
                    block $L48
                    block $L49
                    block $L50
                    block $L51
                    block $L52
                    block $L53
                    block $L54
                    (br_if $L54 (i32.eq (local.get 31) (i32.const 9)))
                    (br_if $L54 (i32.eq (local.get 31) (i32.const 9)))
                    (br_if $L53 (i32.eq (local.get 31) (i32.const 18)))
                    (br $L52)
                    end $L54
                    (local.set 7 (i64.load offset=1 (local.get 26)))
                    (local.set 30 (i32.add (local.get 26) (i32.const 9)))
                    (i32.lt_u (i32.load offset=181216 (i32.const 0)) (i32.const 180352)) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181216)))
                    (local.set 31 (i32.const 9))
                    (br $L51)
                    end
                    (i64.store (i32.add (i32.load offset=181216 (i32.const 0)) (i32.shl (local.get 28) (i32.const 3))) (local.get 7))
                    (i32.store8 (i32.add (i32.load offset=181220 (i32.const 0)) (local.get 28)) (i32.const 1))
                    (br_if $L47 (i32.ge_u (local.get 30) (local.get 27)))
                    (local.set 26 (local.get 30))
                    (br_if $L53 (i32.eq (i32.load8_u (local.get 26)) (i32.const 18)))
                    (br $L48)
                    end $L53
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 26))) (i32.const 128)) if
                    (local.set 5 (local.get 13))
                    (local.set 29 (i32.add (local.get 26) (i32.const 2)))
                    else
                    (local.set 5 (i32.load offset=1 (local.get 26)))
                    (local.tee 13 (i32.and (i32.xor (local.get 5) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 29 (i32.add (i32.add (local.get 26) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 13)) (i32.const 3))))
                    (local.set 5 (i32.and (local.get 5) (i32.xor (local.get 13) (i32.sub (local.get 13) (i32.const 1)))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 5) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 16383)) (i32.shr_u (i32.and (local.get 5) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 11 (call $call.longLength (i32.add (local.get 26) (i32.const 1))))
                    (local.set 5 (i32.wrap_i64 (local.get 11)))
                    (local.set 29 (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 5) (i32.sub (local.get 27) (local.get 29))) if
                    (br $L46)
                    end
                    (local.set 30 (i32.add (local.get 29) (local.get 5)))
                    (i32.ge_u (i32.add (i32.load offset=181320 (i32.const 0)) (i32.sub (local.get 30) (local.get 29))) (i32.load offset=181324 (i32.const 0))) if
                    (local.set 4 (i32.sub (local.get 30) (local.get 29)))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181312)))
                    (local.set 31 (i32.const 18))
                    (br $L51)
                    end
                    (i32.eqz (call $check.Point (local.get 29) (local.get 30) (i32.add (i32.load offset=181192 (i32.const 0)) (i32.const 1)) (i32.const 0))) if
                    (return (i32.const 0))
                    end
                    (local.set 5 (i32.sub (local.get 30) (local.get 29)))
                    (local.set 3 (i32.add (i32.load offset=181312 (i32.const 0)) (i32.shl (local.get 28) (i32.const 2))))
                    (local.set 2 (i32.load offset=181320 (i32.const 0)))
                    (i32.store (local.get 3) (i32.add (i32.load (local.get 3)) (local.get 5)))
                    (i32.store offset=181320 (i32.const 0) (i32.add (local.get 2) (local.get 5)))
                    (i32.store8 (i32.add (i32.load offset=181316 (i32.const 0)) (local.get 28)) (i32.const 1))
                    (local.set 3 (i32.add (i32.load offset=181328 (i32.const 0)) (local.get 2)))
                    (i32.le_u (local.get 5) (i32.const 32)) if
                    (local.set 8 (v128.load (local.get 29)))
                    (local.set 9 (v128.load offset=16 (local.get 29)))
                    (v128.store (local.get 3) (local.get 8))
                    (v128.store offset=16 (local.get 3) (local.get 9))
                    else
                    (i32.le_u (local.get 5) (i32.const 512)) if
                    (local.set 13 (i32.sub (local.get 5) (i32.const 32)))
                    (local.set 8 (v128.load (i32.add (local.get 29) (local.get 13))))
                    (local.set 9 (v128.load offset=16 (i32.add (local.get 29) (local.get 13))))
                    (v128.store (i32.add (local.get 3) (local.get 13)) (local.get 8))
                    (v128.store offset=16 (i32.add (local.get 3) (local.get 13)) (local.get 9))
                    (local.set 13 (i32.const 0))
                    loop $L55
                    (local.set 8 (v128.load (i32.add (local.get 29) (local.get 13))))
                    (local.set 9 (v128.load offset=16 (i32.add (local.get 29) (local.get 13))))
                    (v128.store (i32.add (local.get 3) (local.get 13)) (local.get 8))
                    (v128.store offset=16 (i32.add (local.get 3) (local.get 13)) (local.get 9))
                    (br_if $L55 (i32.lt_u (local.tee 13 (i32.add (local.get 13) (i32.const 32))) (i32.sub (local.get 5) (i32.const 32))))
                    end $L55
                    else
                    (call $call.copyBytes (local.get 3) (local.get 29) (local.get 5))
                    end
                    end
                    (br_if $L47 (i32.ge_u (local.get 30) (local.get 27)))
                    (local.set 26 (local.get 30))
                    (br $L48)
                    end $L52
                    (i32.eqz (local.tee 30 (call $call.skipUnknown (local.get 29) (local.get 27) (i32.load offset=181192 (i32.const 0)) (i32.load offset=181212 (i32.const 0))))) if
                    (return (i32.const 0))
                    end
                    (i32.store offset=24 (i32.const 0) (i32.add (i32.load offset=24 (i32.const 0)) (i32.sub (local.get 30) (local.get 29))))
                    (br $L49)
                    end $L51
                    (call $call.prepare (local.get 3) (local.get 28) (local.get 4))
                    (local.set 29 (local.get 26))
                    (br $L45)
                    end $L50
                    (i32.store offset=32 (i32.const 0) (i32.const 2))
                    (i32.store offset=36 (i32.const 0) (local.get 26))
                    (return (i32.const 0))
                    end $L49
                    (br_if $L47 (i32.ge_u (local.get 30) (local.get 27)))
                    (local.set 26 (local.get 30))
                    end $L48
                    (local.set 29 (local.get 26))
                    (i32.ge_u (local.tee 31 (i32.load8_u (local.get 26))) (i32.const 128)) if
                    (i32.lt_u (i32.sub (local.tee 13 (i32.load8_u offset=1 (local.get 26))) (i32.const 1)) (i32.const 127)) if
                    (local.set 31 (i32.or (i32.and (local.get 31) (i32.const 127)) (i32.shl (local.get 13) (i32.const 7))))
                    else
                    (local.set 31 (call $call.longTag (local.get 26)))
                    (local.set 26 (i32.add (local.get 26) (i32.load offset=40 (i32.const 0))))
                    (i32.ge_u (local.get 26) (local.get 27)) if
                    (local.set 31 (i32.const 0))
                    end
                    end
                    end
                    (br $L45)
                    end $L47
                    (br_if $L44 (i32.eq (local.get 30) (local.get 27)))
                    end $L46
                    (i32.store offset=32 (i32.const 0) (i32.const 1))
                    (i32.store offset=36 (i32.const 0) (local.get 26))
                    (return (i32.const 0))
                    end $L45
                    end $L44
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L43 (i32.eq (i32.load8_u (local.get 14)) (i32.const 42)))
                    (br_if $L14 (i32.eq (i32.load8_u (local.get 14)) (i32.const 50)))
                    (br_if $L13 (i32.eq (i32.load8_u (local.get 14)) (i32.const 61)))
                    end $L43
                    (br $L4)
                    end $L14
                    loop $L56
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 5 (local.get 13))
                    (local.set 17 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (local.set 5 (i32.load offset=1 (local.get 14)))
                    (local.tee 13 (i32.and (i32.xor (local.get 5) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 17 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 13)) (i32.const 3))))
                    (local.set 5 (i32.and (local.get 5) (i32.xor (local.get 13) (i32.sub (local.get 13) (i32.const 1)))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 5) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 16383)) (i32.shr_u (i32.and (local.get 5) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 11 (call $call.longLength (i32.add (local.get 14) (i32.const 1))))
                    (local.set 5 (i32.wrap_i64 (local.get 11)))
                    (local.set 17 (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 5) (i32.sub (local.get 15) (local.get 17))) if
                    (br $L2)
                    end
                    (local.set 18 (i32.add (local.get 17) (local.get 5)))
                    (i32.eqz (call $lookup.M.FlagsEntry.k0 (local.get 17) (local.get 18) (local.get 16) (i32.add (i32.const 0) (i32.const 181408)))) if
                    (return (i32.const 0))
                    end
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L56 (i32.eq (i32.load8_u (local.get 14)) (i32.const 50)))
                    (br_if $L13 (i32.eq (i32.load8_u (local.get 14)) (i32.const 61)))
                    (br_if $L12 (i32.eq (i32.load8_u (local.get 14)) (i32.const 66)))
                    end $L56
                    (br $L4)
                    end $L13
                    (local.set 2 (i32.load offset=1 (local.get 14)))
                    (local.set 18 (i32.add (local.get 14) (i32.const 5)))
                    (i32.lt_u (i32.load offset=181696 (i32.const 0)) (i32.const 180352)) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181696)))
                    (local.set 19 (i32.const 61))
                    (br $L8)
                    end
                    (i32.and (i32.ne (local.tee 4 (i32.load (i32.add (i32.load offset=181696 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))))) (i32.const 0)) (i32.ne (local.get 4) (i32.const 7))) if
                    (local.set 4 (i32.const 7))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181696)))
                    (local.set 19 (i32.const 61))
                    (br $L8)
                    end
                    (i32.lt_u (i32.load offset=181792 (i32.const 0)) (i32.const 180352)) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181792)))
                    (local.set 19 (i32.const 61))
                    (br $L8)
                    end
                    (i32.store (i32.add (i32.load offset=181696 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))) (i32.const 7))
                    (i32.store (i32.add (i32.load offset=181792 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))) (local.get 2))
                    (i32.store8 (i32.add (i32.load offset=181796 (i32.const 0)) (local.get 16)) (i32.const 1))
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L11 (i32.eq (i32.load8_u (local.get 14)) (i32.const 72)))
                    (br $L4)
                    end $L12
                    (i32.lt_u (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 128)) if
                    (local.set 5 (local.get 13))
                    (local.set 17 (i32.add (local.get 14) (i32.const 2)))
                    else
                    (local.set 5 (i32.load offset=1 (local.get 14)))
                    (local.tee 13 (i32.and (i32.xor (local.get 5) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 17 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 13)) (i32.const 3))))
                    (local.set 5 (i32.and (local.get 5) (i32.xor (local.get 13) (i32.sub (local.get 13) (i32.const 1)))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 5) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 5 (i32.or (i32.and (local.get 5) (i32.const 16383)) (i32.shr_u (i32.and (local.get 5) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 11 (call $call.longLength (i32.add (local.get 14) (i32.const 1))))
                    (local.set 5 (i32.wrap_i64 (local.get 11)))
                    (local.set 17 (i32.wrap_i64 (i64.shr_u (local.get 11) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 5) (i32.sub (local.get 15) (local.get 17))) if
                    (br $L2)
                    end
                    (local.set 18 (i32.add (local.get 17) (local.get 5)))
                    (i32.lt_u (i32.load offset=181696 (i32.const 0)) (i32.const 180352)) if
                    (local.set 4 (i32.const 0))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181696)))
                    (local.set 19 (i32.const 66))
                    (br $L8)
                    end
                    (i32.and (i32.ne (local.tee 4 (i32.load (i32.add (i32.load offset=181696 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))))) (i32.const 0)) (i32.ne (local.get 4) (i32.const 8))) if
                    (local.set 4 (i32.const 8))
                    (local.set 3 (i32.add (i32.const 0) (i32.const 181696)))
                    (local.set 19 (i32.const 66))
                    (br $L8)
                    end
                    (i32.store (i32.add (i32.load offset=181696 (i32.const 0)) (i32.shl (local.get 16) (i32.const 2))) (i32.const 8))
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br_if $L11 (i32.eq (i32.load8_u (local.get 14)) (i32.const 72)))
                    (br $L4)
                    end $L11
                    (i64.eqz (local.tee 12 (i64.and (i64.xor (local.tee 11 (i64.load offset=1 (local.get 14))) (i64.const -1)) (i64.const -9187201950435737472)))) if
                    (i32.ge_u (i32.load8_u offset=9 (local.get 14)) (i32.const 128)) if
                    (i32.ge_u (i32.load8_u offset=10 (local.get 14)) (i32.const 128)) if
                    (br $L9)
                    end
                    (local.set 18 (i32.add (local.get 14) (i32.const 11)))
                    else
                    (local.set 18 (i32.add (local.get 14) (i32.const 10)))
                    end
                    else
                    (local.set 18 (i32.add (i32.add (local.get 14) (i32.const 2)) (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get 12))) (i32.const 3))))
                    end
                    (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
                    (local.set 14 (local.get 18))
                    (br $L4)
                    end $L10
                    (i32.eqz (local.tee 18 (call $call.skipUnknown (local.get 17) (local.get 15) (i32.load offset=180520 (i32.const 0)) (i32.load offset=180540 (i32.const 0))))) if
                    (return (i32.const 0))
                    end
                    (i32.store offset=24 (i32.const 0) (i32.add (i32.load offset=24 (i32.const 0)) (i32.sub (local.get 18) (local.get 17))))
                    (br $L5)
                    end $L9
                    (i32.store offset=32 (i32.const 0) (i32.const 2))
                    (i32.store offset=36 (i32.const 0) (local.get 14))
                    (return (i32.const 0))
                    end $L8
                    (call $call.prepare (local.get 3) (local.get 16) (local.get 4))
                    (local.set 17 (local.get 14))
                    (br $L1)
                  end $L7
                  (call $call.noteUndeclared (i32.load offset=180540 (i32.const 0)) (local.get 19))
                  (i32.store offset=24 (i32.const 0) (i32.add (i32.load offset=24 (i32.const 0)) (i32.sub (local.get 18) (local.get 14))))
                  (br $L5)
                end $L6
                (i32.store offset=32 (i32.const 0) (i32.const 6))
                (i32.store offset=36 (i32.const 0) (local.get 14))
                (return (i32.const 0))
              end $L5
              (br_if $L3 (i32.ge_u (local.get 18) (local.get 15)))
              (local.set 14 (local.get 18))
            end $L4
            (local.set 17 (local.get 14))
            (i32.ge_u (local.tee 19 (i32.load8_u (local.get 14))) (i32.const 128)) if
              (i32.lt_u (i32.sub (local.tee 13 (i32.load8_u offset=1 (local.get 14))) (i32.const 1)) (i32.const 127)) if
                (local.set 19 (i32.or (i32.and (local.get 19) (i32.const 127)) (i32.shl (local.get 13) (i32.const 7))))
                else
                (local.set 19 (call $call.longTag (local.get 14)))
                (local.set 14 (i32.add (local.get 14) (i32.load offset=40 (i32.const 0))))
                (i32.ge_u (local.get 14) (local.get 15)) if
                  (local.set 19 (i32.const 0))
                end
              end
            end
            (br $L1)
          end $L3
          (br_if $L0 (i32.eq (local.get 18) (local.get 15)))
        end $L2
        (i32.store offset=32 (i32.const 0) (i32.const 1))
        (i32.store offset=36 (i32.const 0) (local.get 14))
        (return (i32.const 0))
      end $L1
    end $L0
    (return (i32.const 1))
    unreachable
  )
  (func $call.longLength (param $pos i32) (result i64)
    (return (call $longLength (local.get $pos)))
    unreachable
  )
  (func $call.copyText (param $to i32) (param $from i32) (param $length i32) (result i32)
    (return (call $copyText (local.get $to) (local.get $from) (local.get $length)))
    unreachable
  )
  (func $call.longTag (param $pos i32) (result i32)
    (return (call $longTag (local.get $pos)))
    unreachable
  )
  (func $call.skipUnknown (param $pos i32) (param $end i32) (param $depth i32) (param $message i32) (result i32)
    (return (call $skipUnknown (local.get $pos) (local.get $end) (local.get $depth) (local.get $message)))
    unreachable
  )
  (func $call.prepare (param $node i32) (param $row i32) (param $need i32)
    (call $prepare (local.get $node) (local.get $row) (local.get $need))
  )
  (func $call.isUtf8 (param $start i32) (param $end i32) (result i32)
    (return (call $isUtf8 (local.get $start) (local.get $end)))
    unreachable
  )
  (func $call.appendVarints32 (param $node i32) (param $row i32) (param $start i32) (param $end i32) (result i32)
    (return (call $appendVarints32 (local.get $node) (local.get $row) (local.get $start) (local.get $end)))
    unreachable
  )
  (func $check.Point (param $pos i32) (param $end i32) (param $row i32) (param $base i32) (result i32)
    (local i32 i32 i32 i32 i32 i64 v128 v128 v128 i64 i64 i32 i32 i32 i32)
    (i32.gt_s (local.get $row) (i32.const 100)) if
      (i32.store offset=32 (i32.const 0) (i32.const 7))
      (i32.store offset=36 (i32.const 0) (local.get $pos))
      (return (i32.const 0))
    end
    block $L0
      (br_if $L0 (i32.ge_u (local.get $pos) (local.get $end)))
      (local.set 16 (local.get $pos))
      (i32.ge_u (local.tee 18 (i32.load8_u (local.get $pos))) (i32.const 128)) if
        (i32.lt_u (i32.sub (local.tee 15 (i32.load8_u offset=1 (local.get $pos))) (i32.const 1)) (i32.const 127)) if
          (local.set 18 (i32.or (i32.and (local.get 18) (i32.const 127)) (i32.shl (local.get 15) (i32.const 7))))
          else
          (local.set 18 (call $call.longTag (local.get $pos)))
          (local.set $pos (i32.add (local.get $pos) (i32.load offset=40 (i32.const 0))))
          (i32.ge_u (local.get $pos) (local.get $end)) if
            (local.set 18 (i32.const 0))
          end
        end
      end
      loop $L1
        block $L2
          block $L3
            block $L4
              block $L5
                block $L6
                  block $L7
                    block $L8
                    block $L9
                    (br_if $L9 (i32.eq (local.get 18) (i32.const 9)))
                    (br_if $L9 (i32.eq (local.get 18) (i32.const 9)))
                    (br_if $L8 (i32.eq (local.get 18) (i32.const 18)))
                    (br $L7)
                    end $L9
                    (local.set 17 (i32.add (local.get $pos) (i32.const 9)))
                    (br_if $L3 (i32.ge_u (local.get 17) (local.get $end)))
                    (local.set $pos (local.get 17))
                    (br_if $L8 (i32.eq (i32.load8_u (local.get $pos)) (i32.const 18)))
                    (br $L4)
                    end $L8
                    (i32.lt_u (local.tee 15 (i32.load8_u offset=1 (local.get $pos))) (i32.const 128)) if
                    (local.set 7 (local.get 15))
                    (local.set 16 (i32.add (local.get $pos) (i32.const 2)))
                    else
                    (local.set 7 (i32.load offset=1 (local.get $pos)))
                    (local.tee 15 (i32.and (i32.xor (local.get 7) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 16 (i32.add (i32.add (local.get $pos) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 15)) (i32.const 3))))
                    (local.set 7 (i32.and (local.get 7) (i32.xor (local.get 15) (i32.sub (local.get 15) (i32.const 1)))))
                    (local.set 7 (i32.or (i32.and (local.get 7) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 7) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 7 (i32.or (i32.and (local.get 7) (i32.const 16383)) (i32.shr_u (i32.and (local.get 7) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 13 (call $call.longLength (i32.add (local.get $pos) (i32.const 1))))
                    (local.set 7 (i32.wrap_i64 (local.get 13)))
                    (local.set 16 (i32.wrap_i64 (i64.shr_u (local.get 13) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 7) (i32.sub (local.get $end) (local.get 16))) if
                    (br $L2)
                    end
                    (local.set 17 (i32.add (local.get 16) (local.get 7)))
                    (i32.eqz (call $check.Point (local.get 16) (local.get 17) (i32.add (local.get $row) (i32.const 1)) (i32.const 0))) if
                    (return (i32.const 0))
                    end
                    (br_if $L3 (i32.ge_u (local.get 17) (local.get $end)))
                    (local.set $pos (local.get 17))
                    (br $L4)
                  end $L7
                  (i32.eqz (local.tee 17 (call $call.skipUnknown (local.get 16) (local.get $end) (local.get $row) (i32.const 182000)))) if
                    (return (i32.const 0))
                  end
                  (i32.store offset=24 (i32.const 0) (i32.add (i32.load offset=24 (i32.const 0)) (i32.sub (local.get 17) (local.get 16))))
                  (br $L5)
                end $L6
                (i32.store offset=32 (i32.const 0) (i32.const 2))
                (i32.store offset=36 (i32.const 0) (local.get $pos))
                (return (i32.const 0))
              end $L5
              (br_if $L3 (i32.ge_u (local.get 17) (local.get $end)))
              (local.set $pos (local.get 17))
            end $L4
            (local.set 16 (local.get $pos))
            (i32.ge_u (local.tee 18 (i32.load8_u (local.get $pos))) (i32.const 128)) if
              (i32.lt_u (i32.sub (local.tee 15 (i32.load8_u offset=1 (local.get $pos))) (i32.const 1)) (i32.const 127)) if
                (local.set 18 (i32.or (i32.and (local.get 18) (i32.const 127)) (i32.shl (local.get 15) (i32.const 7))))
                else
                (local.set 18 (call $call.longTag (local.get $pos)))
                (local.set $pos (i32.add (local.get $pos) (i32.load offset=40 (i32.const 0))))
                (i32.ge_u (local.get $pos) (local.get $end)) if
                  (local.set 18 (i32.const 0))
                end
              end
            end
            (br $L1)
          end $L3
          (br_if $L0 (i32.eq (local.get 17) (local.get $end)))
        end $L2
        (i32.store offset=32 (i32.const 0) (i32.const 1))
        (i32.store offset=36 (i32.const 0) (local.get $pos))
        (return (i32.const 0))
      end $L1
    end $L0
    (return (i32.const 1))
    unreachable
  )
  (func $call.copyBytes (param $to i32) (param $from i32) (param $length i32)
    (call $copyBytes (local.get $to) (local.get $from) (local.get $length))
  )
  (func $lookup.M.FlagsEntry.k0 (param $pos i32) (param $end i32) (param $row i32) (param $base i32) (result i32)
    (local i32 i32 i32 i32 i32 i64 v128 v128 v128 i64 i64 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i64 i64 i64 i32 i32 i32 i32 i32)
    (local.set 26 (local.get $pos))
    (local.set 17 (i32.const 0))
    (local.set 16 (i32.const 72))
    block $L0
      (br_if $L0 (i32.ge_u (local.get 26) (local.get $end)))
      (local.set 27 (local.get 26))
      (i32.ge_u (local.tee 29 (i32.load8_u (local.get 26))) (i32.const 128)) if
        (i32.lt_u (i32.sub (local.tee 15 (i32.load8_u offset=1 (local.get 26))) (i32.const 1)) (i32.const 127)) if
          (local.set 29 (i32.or (i32.and (local.get 29) (i32.const 127)) (i32.shl (local.get 15) (i32.const 7))))
          else
          (local.set 29 (call $call.longTag (local.get 26)))
          (local.set 26 (i32.add (local.get 26) (i32.load offset=40 (i32.const 0))))
          (i32.ge_u (local.get 26) (local.get $end)) if
            (local.set 29 (i32.const 0))
          end
        end
      end
      loop $L1
        block $L2
          block $L3
            block $L4
              block $L5
                block $L6
                  block $L7
                    block $L8
                    block $L9
                    (br_if $L9 (i32.eq (local.get 29) (i32.const 10)))
                    (br_if $L9 (i32.eq (local.get 29) (i32.const 10)))
                    (br_if $L8 (i32.eq (local.get 29) (i32.const 16)))
                    (br $L7)
                    end $L9
                    (i32.lt_u (local.tee 15 (i32.load8_u offset=1 (local.get 26))) (i32.const 128)) if
                    (local.set 7 (local.get 15))
                    (local.set 27 (i32.add (local.get 26) (i32.const 2)))
                    else
                    (local.set 7 (i32.load offset=1 (local.get 26)))
                    (local.tee 15 (i32.and (i32.xor (local.get 7) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 27 (i32.add (i32.add (local.get 26) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 15)) (i32.const 3))))
                    (local.set 7 (i32.and (local.get 7) (i32.xor (local.get 15) (i32.sub (local.get 15) (i32.const 1)))))
                    (local.set 7 (i32.or (i32.and (local.get 7) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 7) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 7 (i32.or (i32.and (local.get 7) (i32.const 16383)) (i32.shr_u (i32.and (local.get 7) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 13 (call $call.longLength (i32.add (local.get 26) (i32.const 1))))
                    (local.set 7 (i32.wrap_i64 (local.get 13)))
                    (local.set 27 (i32.wrap_i64 (i64.shr_u (local.get 13) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 7) (i32.sub (local.get $end) (local.get 27))) if
                    (br $L2)
                    end
                    (local.set 28 (i32.add (local.get 27) (local.get 7)))
                    (local.set 16 (local.get 27))
                    (local.set 17 (i32.sub (local.get 28) (local.get 27)))
                    (br_if $L3 (i32.ge_u (local.get 28) (local.get $end)))
                    (local.set 26 (local.get 28))
                    (br_if $L8 (i32.eq (i32.load8_u (local.get 26)) (i32.const 16)))
                    (br $L4)
                    end $L8
                    (i64.eqz (local.tee 14 (i64.and (i64.xor (local.tee 13 (i64.load offset=1 (local.get 26))) (i64.const -1)) (i64.const -9187201950435737472)))) if
                    (i32.ge_u (i32.load8_u offset=9 (local.get 26)) (i32.const 128)) if
                    (i32.ge_u (i32.load8_u offset=10 (local.get 26)) (i32.const 128)) if
                    (br $L6)
                    end
                    (local.set 28 (i32.add (local.get 26) (i32.const 11)))
                    else
                    (local.set 28 (i32.add (local.get 26) (i32.const 10)))
                    end
                    else
                    (local.set 28 (i32.add (i32.add (local.get 26) (i32.const 2)) (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get 14))) (i32.const 3))))
                    end
                    (br_if $L3 (i32.ge_u (local.get 28) (local.get $end)))
                    (local.set 26 (local.get 28))
                    (br $L4)
                  end $L7
                  (i32.eqz (local.tee 28 (call $call.skipUnknown (local.get 27) (local.get $end) (i32.add (i32.load offset=72 (local.get $base)) (i32.const 1)) (i32.const 182032)))) if
                    (return (i32.const 0))
                  end
                  (br $L5)
                end $L6
                (i32.store offset=32 (i32.const 0) (i32.const 2))
                (i32.store offset=36 (i32.const 0) (local.get 26))
                (return (i32.const 0))
              end $L5
              (br_if $L3 (i32.ge_u (local.get 28) (local.get $end)))
              (local.set 26 (local.get 28))
            end $L4
            (local.set 27 (local.get 26))
            (i32.ge_u (local.tee 29 (i32.load8_u (local.get 26))) (i32.const 128)) if
              (i32.lt_u (i32.sub (local.tee 15 (i32.load8_u offset=1 (local.get 26))) (i32.const 1)) (i32.const 127)) if
                (local.set 29 (i32.or (i32.and (local.get 29) (i32.const 127)) (i32.shl (local.get 15) (i32.const 7))))
                else
                (local.set 29 (call $call.longTag (local.get 26)))
                (local.set 26 (i32.add (local.get 26) (i32.load offset=40 (i32.const 0))))
                (i32.ge_u (local.get 26) (local.get $end)) if
                  (local.set 29 (i32.const 0))
                end
              end
            end
            (br $L1)
          end $L3
          (br_if $L0 (i32.eq (local.get 28) (local.get $end)))
        end $L2
        (i32.store offset=32 (i32.const 0) (i32.const 1))
        (i32.store offset=36 (i32.const 0) (local.get 26))
        (return (i32.const 0))
      end $L1
    end $L0
    (i64.eqz (i64.and (i64.shr_u (i64.const 2) (i64.extend_i32_u (local.get 17))) (i64.const 1))) if
      (return (i32.const 1))
    end
    (local.set 34 (local.get 16))
    (local.set 35 (local.get 17))
    (local.set 33 (i64.load offset=64 (i32.const 0)))
    (local.set 31 (i64.extend_i32_u (local.get 35)))
    loop $L10
      (local.set 36 (i32.sub (i32.const 272) (select (local.get 35) (i32.const 16) (i32.lt_u (local.get 35) (i32.const 16)))))
      (local.set 31 (i64.add (local.get 31) (i64.and (i64.load (local.get 34)) (i64.load (local.get 36)))))
      (local.set 31 (i64.mul (local.get 31) (local.get 33)))
      (local.set 31 (i64.xor (local.get 31) (i64.shr_u (local.get 31) (i64.const 32))))
      (local.set 32 (i64.xor (local.get 33) (i64.and (i64.load offset=8 (local.get 34)) (i64.load offset=8 (local.get 36)))))
      (local.set 32 (i64.mul (local.get 32) (local.get 33)))
      (local.set 32 (i64.xor (local.get 32) (i64.shr_u (local.get 32) (i64.const 32))))
      (local.set 31 (i64.mul (i64.xor (local.get 31) (i64.add (local.get 32) (local.get 32))) (local.get 33)))
      (i32.gt_u (local.get 35) (i32.const 16)) if
        (local.set 34 (i32.add (local.get 34) (i32.const 16)))
        (local.set 35 (i32.add (local.get 35) (i32.const -16)))
        (br $L10)
      end
    end $L10
    (local.set 30 (i32.wrap_i64 (i64.shr_u (i64.mul (i64.xor (local.get 31) (i64.shr_u (local.get 31) (i64.const 29))) (local.get 33)) (i64.const 32))))
    block $L11
      loop $L12
        (local.set 18 (i32.add (i32.shl (i32.and (local.get 30) (i32.const 7)) (i32.const 4)) (i32.const 182080)))
        (i32.eqz (i32.load (local.get 18))) if
          (return (i32.const 1))
        end
        (local.set 30 (i32.add (local.get 30) (i32.const 1)))
        (br_if $L12 (i32.ne (i32.load offset=4 (local.get 18)) (local.get 17)))
        block $L13
          (local.set 37 (i32.const 0))
          loop $L14
            (local.set 38 (i32.ctz (i32.xor (i8x16.bitmask (i8x16.eq (v128.load (i32.add (local.get 16) (local.get 37))) (v128.load (i32.add (i32.load (local.get 18)) (local.get 37))))) (i32.const -1))))
            (br_if $L13 (i32.ge_u (i32.add (local.get 37) (local.get 38)) (local.get 17)))
            (local.set 37 (i32.add (local.get 37) (i32.const 16)))
            (br_if $L14 (i32.eq (local.get 38) (i32.const 16)))
          end $L14
          (br $L12)
        end $L13
        (br $L11)
      end $L12
    end $L11
    (local.set 19 (i32.add (local.get $base) (i32.load offset=8 (local.get 18))))
    block $L15
      (br_table $L15 (i32.load offset=12 (local.get 18)))
    end $L15
    (i32.load (local.get 19)) if
      (i32.load8_u (i32.add (i32.load offset=4 (local.get 19)) (local.get $row))) if
        (call $call.clear (local.get 19) (local.get $row))
      end
    end
    (i32.lt_u (i32.load (local.get 19)) (i32.const 180352)) if
      (call $call.prepare (local.get 19) (local.get $row) (i32.const 0))
    end
    (i32.store8 (i32.add (i32.load offset=4 (local.get 19)) (local.get $row)) (i32.const 1))
    (local.set 22 (local.get $row))
    (local.set 20 (local.get $pos))
    (local.set 21 (local.get $end))
    block $L16
      (br_if $L16 (i32.ge_u (local.get 20) (local.get 21)))
      (local.set 23 (local.get 20))
      (i32.ge_u (local.tee 25 (i32.load8_u (local.get 20))) (i32.const 128)) if
        (i32.lt_u (i32.sub (local.tee 15 (i32.load8_u offset=1 (local.get 20))) (i32.const 1)) (i32.const 127)) if
          (local.set 25 (i32.or (i32.and (local.get 25) (i32.const 127)) (i32.shl (local.get 15) (i32.const 7))))
          else
          (local.set 25 (call $call.longTag (local.get 20)))
          (local.set 20 (i32.add (local.get 20) (i32.load offset=40 (i32.const 0))))
          (i32.ge_u (local.get 20) (local.get 21)) if
            (local.set 25 (i32.const 0))
          end
        end
      end
      loop $L17
        block $L18
          block $L19
            block $L20
              block $L21
                block $L22
                  block $L23
                    block $L24
                    block $L25
                    block $L26
                    (br_if $L26 (i32.eq (local.get 25) (i32.const 10)))
                    (br_if $L26 (i32.eq (local.get 25) (i32.const 10)))
                    (br_if $L25 (i32.eq (local.get 25) (i32.const 16)))
                    (br $L24)
                    end $L26
                    (i32.lt_u (local.tee 15 (i32.load8_u offset=1 (local.get 20))) (i32.const 128)) if
                    (local.set 7 (local.get 15))
                    (local.set 23 (i32.add (local.get 20) (i32.const 2)))
                    else
                    (local.set 7 (i32.load offset=1 (local.get 20)))
                    (local.tee 15 (i32.and (i32.xor (local.get 7) (i32.const -1)) (i32.const -2139062144))) if
                    (local.set 23 (i32.add (i32.add (local.get 20) (i32.const 2)) (i32.shr_u (i32.ctz (local.get 15)) (i32.const 3))))
                    (local.set 7 (i32.and (local.get 7) (i32.xor (local.get 15) (i32.sub (local.get 15) (i32.const 1)))))
                    (local.set 7 (i32.or (i32.and (local.get 7) (i32.const 8323199)) (i32.shr_u (i32.and (local.get 7) (i32.const 2130738944)) (i32.const 1))))
                    (local.set 7 (i32.or (i32.and (local.get 7) (i32.const 16383)) (i32.shr_u (i32.and (local.get 7) (i32.const 1073676288)) (i32.const 2))))
                    else
                    (local.set 13 (call $call.longLength (i32.add (local.get 20) (i32.const 1))))
                    (local.set 7 (i32.wrap_i64 (local.get 13)))
                    (local.set 23 (i32.wrap_i64 (i64.shr_u (local.get 13) (i64.const 32))))
                    end
                    end
                    (i32.gt_s (local.get 7) (i32.sub (local.get 21) (local.get 23))) if
                    (br $L18)
                    end
                    (local.set 24 (i32.add (local.get 23) (local.get 7)))
                    (br_if $L19 (i32.ge_u (local.get 24) (local.get 21)))
                    (local.set 20 (local.get 24))
                    (br_if $L25 (i32.eq (i32.load8_u (local.get 20)) (i32.const 16)))
                    (br $L20)
                    end $L25
                    (i32.lt_u (local.tee 15 (i32.load8_u offset=1 (local.get 20))) (i32.const 128)) if
                    (local.set 9 (i64.extend_i32_u (local.get 15)))
                    (local.set 24 (i32.add (local.get 20) (i32.const 2)))
                    else
                    (i64.eqz (local.tee 14 (i64.and (i64.xor (local.tee 13 (i64.load offset=1 (local.get 20))) (i64.const -1)) (i64.const -9187201950435737472)))) if
                    (local.set 9 (i64.shl (i64.load8_u offset=9 (local.get 20)) (i64.const 56)))
                    (i32.ge_u (i32.load8_u offset=9 (local.get 20)) (i32.const 128)) if
                    (i32.ge_u (i32.load8_u offset=10 (local.get 20)) (i32.const 128)) if
                    (br $L23)
                    end
                    (local.set 9 (i64.xor (local.get 9) (i64.shl (i64.xor (i64.load8_u offset=10 (local.get 20)) (i64.const 1)) (i64.const 63))))
                    (local.set 24 (i32.add (local.get 20) (i32.const 11)))
                    else
                    (local.set 24 (i32.add (local.get 20) (i32.const 10)))
                    end
                    else
                    (local.set 13 (i64.and (local.get 13) (i64.xor (local.get 14) (i64.sub (local.get 14) (i64.const 1)))))
                    (local.set 9 (i64.const 0))
                    (local.set 24 (i32.add (i32.add (local.get 20) (i32.const 2)) (i32.shr_u (i32.wrap_i64 (i64.ctz (local.get 14))) (i32.const 3))))
                    end
                    (local.set 13 (i64.or (i64.and (local.get 13) (i64.const 35747867511423103)) (i64.shr_u (i64.and (local.get 13) (i64.const 9151454082924314368)) (i64.const 1))))
                    (local.set 13 (i64.or (i64.and (local.get 13) (i64.const 70364449226751)) (i64.shr_u (i64.and (local.get 13) (i64.const 4611404544524353536)) (i64.const 2))))
                    (local.set 13 (i64.or (i64.and (local.get 13) (i64.const 268435455)) (i64.shr_u (i64.and (local.get 13) (i64.const 1152921500311879680)) (i64.const 4))))
                    (local.set 9 (i64.or (local.get 9) (local.get 13)))
                    end
                    (local.set 4 (i64.ne (local.get 9) (i64.const 0)))
                    (i32.lt_u (i32.load offset=96 (local.get 19)) (i32.const 180352)) if
                    (local.set 6 (i32.const 0))
                    (local.set 5 (i32.add (local.get 19) (i32.const 96)))
                    (local.set 25 (i32.const 16))
                    (br $L22)
                    end
                    (i32.store8 (i32.add (i32.load offset=96 (local.get 19)) (local.get 22)) (local.get 4))
                    (br_if $L19 (i32.ge_u (local.get 24) (local.get 21)))
                    (local.set 20 (local.get 24))
                    (br $L20)
                    end $L24
                    (i32.eqz (local.tee 24 (call $call.skipUnknown (local.get 23) (local.get 21) (i32.load offset=72 (local.get 19)) (i32.load offset=92 (local.get 19))))) if
                    (return (i32.const 0))
                    end
                    (i32.store offset=24 (i32.const 0) (i32.add (i32.load offset=24 (i32.const 0)) (i32.sub (local.get 24) (local.get 23))))
                    (br $L21)
                  end $L23
                  (i32.store offset=32 (i32.const 0) (i32.const 2))
                  (i32.store offset=36 (i32.const 0) (local.get 20))
                  (return (i32.const 0))
                end $L22
                (call $call.prepare (local.get 5) (local.get 22) (local.get 6))
                (local.set 23 (local.get 20))
                (br $L17)
              end $L21
              (br_if $L19 (i32.ge_u (local.get 24) (local.get 21)))
              (local.set 20 (local.get 24))
            end $L20
            (local.set 23 (local.get 20))
            (i32.ge_u (local.tee 25 (i32.load8_u (local.get 20))) (i32.const 128)) if
              (i32.lt_u (i32.sub (local.tee 15 (i32.load8_u offset=1 (local.get 20))) (i32.const 1)) (i32.const 127)) if
                (local.set 25 (i32.or (i32.and (local.get 25) (i32.const 127)) (i32.shl (local.get 15) (i32.const 7))))
                else
                (local.set 25 (call $call.longTag (local.get 20)))
                (local.set 20 (i32.add (local.get 20) (i32.load offset=40 (i32.const 0))))
                (i32.ge_u (local.get 20) (local.get 21)) if
                  (local.set 25 (i32.const 0))
                end
              end
            end
            (br $L17)
          end $L19
          (br_if $L16 (i32.eq (local.get 24) (local.get 21)))
        end $L18
        (i32.store offset=32 (i32.const 0) (i32.const 1))
        (i32.store offset=36 (i32.const 0) (local.get 20))
        (return (i32.const 0))
      end $L17
    end $L16
    (return (i32.const 1))
    unreachable
  )
  (func $call.noteUndeclared (param $message i32) (param $tag i32)
    (call $noteUndeclared (local.get $message) (local.get $tag))
  )
  (func $run (param $index i32) (param $count i32) (param $allowance i32) (result i32)
    (local i32)
    (i32.store offset=32 (i32.const 0) (i32.const 0))
    (i32.store offset=28 (i32.const 0) (i32.const 0))
    block $L0
      loop $L1
        (br_if $L0 (i32.eqz (i32.and (i32.lt_u (local.get $index) (local.get $count)) (i32.le_u (i32.load offset=28 (i32.const 0)) (local.get $allowance)))))
        (local.set 3 (i32.load offset=24 (i32.const 0)))
        (i32.eqz (call $record (i32.load offset=16384 (i32.shl (local.get $index) (i32.const 2))) (i32.load offset=32768 (i32.shl (local.get $index) (i32.const 2))))) if
          (i32.store offset=180360 (i32.const 0) (i32.add (i32.load offset=180360 (i32.const 0)) (i32.const -1)))
          (call $call.clear (i32.const 180448) (i32.load offset=180360 (i32.const 0)))
          (i32.store offset=24 (i32.const 0) (local.get 3))
          (br $L0)
        end
        (local.set $index (i32.add (local.get $index) (i32.const 1)))
        (br $L1)
      end $L1
    end $L0
    (return (local.get $index))
    unreachable
  )
  (func $call.clear (param $node i32) (param $row i32)
    (call $clear (local.get $node) (local.get $row))
  )
)
