//! What a host program may do to the library: fork, and unload it.
#![cfg(target_os = "linux")]

use std::{fs, thread};

use farland::{Region, World};

use crate::support::*;

fn heights(world: &World, x: f64) -> Vec<f32> {
    let mut heights = vec![0.0; 200 * 200];
    world.fill(&Region::new([x, 0.0], [200; 2]), &mut heights, &mut []).unwrap();
    heights
}

fn worker_threads() -> usize {
    let names = fs::read_dir("/proc/self/task").unwrap().map(|task| fs::read(task.unwrap().path().join("comm")));
    names.flatten().filter(|name| name.starts_with(b"farland-worker")).count()
}

#[test]
fn no_thread_outlives_the_last_world() {
    alone("hosts::no_thread_outlives_the_last_world", || {
        for _ in 0..3 {
            let worlds = [world("hill-city", &[]), world("hills", &[])];
            worlds.iter().for_each(|world| drop(heights(world, 0.0)));
            assert!((1..=thread::available_parallelism().unwrap().get()).contains(&worker_threads()));
            drop(worlds);
            // The system lists a thread for a moment after it has been joined.
            thread::sleep(std::time::Duration::from_millis(100));
            assert_eq!(worker_threads(), 0);
        }
    });
}

#[test]
fn a_child_that_is_forked_in_the_middle_of_work_uses_and_drops_its_parents_world() {
    alone("hosts::a_child_that_is_forked_in_the_middle_of_work_uses_and_drops_its_parents_world", || {
        let expected = heights(&world("hill-city", &[]), -5000.0);
        for round in 0..8 {
            let world = world("hill-city", &[]);
            heights(&world, 0.0);
            let busy = world.clone();
            let planning = thread::spawn(move || (1..4).for_each(|step| drop(heights(&busy, f64::from(step) * 3e3))));
            // In the last round the child's hold on the world is the only one.
            while round == 7 && !planning.is_finished() {
                thread::yield_now();
            }
            // SAFETY: the child only runs the library, whose allocator is safe after a fork, and never returns.
            let child = unsafe { libc::fork() };
            if child == 0 {
                // SAFETY: the alarm turns a deadlock into a failure.
                unsafe { libc::alarm(60) };
                let is_right = heights(&world, -5000.0) == expected;
                drop(world);
                // SAFETY: it ends the child without running the test harness's exit code.
                unsafe { libc::_exit(i32::from(!is_right)) };
            }
            let mut status = -1;
            // SAFETY: `status` outlives the call.
            unsafe { libc::waitpid(child, &raw mut status, 0) };
            assert_eq!(status, 0);
            planning.join().unwrap();
        }
    });
}
