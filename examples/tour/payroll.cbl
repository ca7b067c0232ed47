       IDENTIFICATION DIVISION.
       PROGRAM-ID. PAYROLL.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  TIMECARD.
           05  WORKER       PIC X(8).
           05  HOURS        PIC 99.
           05  RATE         PIC 99V99.
           05  WEEK-ENDING  PIC 9(6).
           05  FILLER REDEFINES WEEK-ENDING.
               10  WEEK-YEAR   PIC 99.
               10  WEEK-DAY    PIC 9(4).
       01  PAY.
           05  GROSS        PIC S9(5)V99 COMP-3.
           05  TOTAL        PIC S9(7)V99 COMP-3 VALUE 0.
           05  SHOWN        PIC $$$,$$9.99.
       PROCEDURE DIVISION.
       MAIN.
           ACCEPT TIMECARD
           PERFORM UNTIL WORKER = SPACES
               PERFORM PAY-WORKER
               ACCEPT TIMECARD
           END-PERFORM
           MOVE TOTAL TO SHOWN
           DISPLAY "TOTAL " SHOWN
           STOP RUN.
       PAY-WORKER.
           COMPUTE GROSS = HOURS * RATE
           IF HOURS > 40
               PERFORM ADD-OVERTIME
           END-IF
           ADD GROSS TO TOTAL.
       ADD-OVERTIME.
           COMPUTE GROSS = GROSS + (HOURS - 40) * RATE / 2.
       OLD-BONUS.
           ADD 25 TO GROSS.
