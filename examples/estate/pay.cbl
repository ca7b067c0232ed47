      * Reads the hours worked and the hourly rate, and shows the pay.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. PAY.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  TIME-SHEET.
           05  HOURS        PIC 99.
           05  RATE         PIC 999V99.
       01  GROSS            PIC S9(5)V99 COMP-3.
       01  PAY-SLIP         PIC ZZZZ9.99.
       PROCEDURE DIVISION.
       MAIN.
           ACCEPT HOURS
           ACCEPT RATE
           MULTIPLY HOURS BY RATE GIVING GROSS
           PERFORM OVERTIME
           MOVE GROSS TO PAY-SLIP
           DISPLAY FUNCTION TRIM(PAY-SLIP)
           STOP RUN.
       OVERTIME.
           IF HOURS > 40
               COMPUTE GROSS ROUNDED = GROSS + (HOURS - 40) * RATE * 0.5
           END-IF.
