use std::ops::MulAssign;

use hip::prelude::*;

#[hip::kernel]
pub fn multiply<T: hip::Value + MulAssign>(x: &[T], y: Disjoint<T>) {
    for (i, y) in y {
        *y *= x[i];
    }
}
